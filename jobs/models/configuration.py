from django.conf import settings
from django.db import models
from django.urls import reverse

from synthweb.engine.spec import Spec
from synthweb.secrecy import EncryptedField

from .base import Entity
from .dataset import Dataset


class Configuration(Entity):
    """A saved spec. A run keeps its own copy, so editing this changes no earlier run."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="configurations")
    name = models.CharField(max_length=120)
    stored_spec = EncryptedField()
    saved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-saved_at"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("configuration", args=[self.pk])

    @property
    def spec(self) -> Spec:
        return Spec.model_validate(self.stored_spec)
