from django.conf import settings
from django.db import models
from django.urls import reverse

from .base import Entity

DEFAULT_TERMS = """\
By using these files you agree:
1. not to try to identify anyone, or to link the files to records about real people;
2. not to pass the files on: others can ask the agency for their own access;
3. to say that the data are synthetic in anything that you publish from them;
4. to stop using and delete the files if the agency withdraws the release."""


class ProjectRole(models.TextChoices):
    STEWARD = "steward"
    REVIEWER = "reviewer"
    RESEARCHER = "researcher"


class Project(Entity):
    name = models.CharField(max_length=120, unique=True)
    terms = models.TextField(default=DEFAULT_TERMS)
    needs_second_person = models.BooleanField(default=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])


class Membership(Entity):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=ProjectRole)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return self.user.email


class Population(Entity):
    """The people whom some datasets describe. Their release history outlives any one upload."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="populations")
    name = models.CharField(max_length=120)

    class Meta:
        ordering = ["created_at"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="population_name")]

    def __str__(self) -> str:
        return self.name
