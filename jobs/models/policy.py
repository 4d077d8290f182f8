from datetime import datetime

from django.conf import settings
from django.db import models

from synthweb.engine.spec.evidence import Policy

from .base import Entity


class PolicyQuerySet(models.QuerySet["PolicyVersion"]):
    def in_force(self, at: datetime | None = None) -> "PolicyVersion":
        """Version 0 stands for the defaults, and is never saved."""
        versions = self.filter(created_at__lte=at) if at else self
        return versions.first() or PolicyVersion(number=0, stored_policy={})


class PolicyVersion(Entity):
    """The agency's disclosure policy. An edit adds a version, and changes no earlier one."""

    number = models.IntegerField(unique=True)
    stored_policy = models.JSONField()
    reason = models.TextField()
    saved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    objects = PolicyQuerySet.as_manager()

    class Meta:
        ordering = ["-number"]

    def __str__(self) -> str:
        return f"policy version {self.number}" if self.number else "the default policy"

    @property
    def policy(self) -> Policy:
        return Policy.model_validate(self.stored_policy)
