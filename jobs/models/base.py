import uuid
from typing import Self

from django.db import models
from django.utils import timezone

from ..states import Refused


class Entity(models.Model):
    """Ids are random, so that a URL says nothing about what else there is."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True

    def locked(self) -> Self:
        """A fresh copy, which nobody else can change until the transaction ends.

        Take locks in this order: project, dataset, job, release, and the audit log last.
        """
        rows = type(self)._default_manager.select_for_update(no_key=True)
        if fresh := rows.filter(pk=self.pk).first():
            return fresh
        raise Refused(f"This {self._meta.verbose_name} no longer exists.")
