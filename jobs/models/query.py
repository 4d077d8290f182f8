"""What researchers ask and say. It outlives the real data, as releases do."""

from functools import cached_property

from django.conf import settings
from django.db import models
from django.urls import reverse

from synthweb.engine.privacy.preview import PreviewRequest, PreviewScores
from synthweb.engine.privacy.queries.answers import Result, Validated, Verified
from synthweb.engine.privacy.queries.requests import Check, Question
from synthweb.secrecy import EncryptedField

from .base import Entity
from .job import Job
from .release import Release

DESTROYED = "The real data were destroyed before this could be answered."
FAULT = "Something went wrong that is no fault of yours. Ask again: that costs nothing more."


class Query(Entity):
    """A request about a release and its one answer, which everyone who repeats it shares."""

    class Kind(models.TextChoices):
        ANALYSIS = "analysis"
        CHECK = "check"
        PREVIEW = "preview"

    class Review(models.TextChoices):
        NEEDLESS = "needless"
        AWAITED = "awaited"
        APPROVED = "approved"
        DECLINED = "declined"

    release = models.ForeignKey(Release, models.PROTECT, related_name="queries")
    kind = models.CharField(max_length=20, choices=Kind)
    # The analysis that a check is about.
    analysis = models.ForeignKey("self", models.PROTECT, null=True, related_name="checks")
    fingerprint = models.CharField(max_length=64)
    request = EncryptedField()
    askers = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="queries")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="query")
    stored_answer = EncryptedField(default=dict)
    verdict = models.CharField(max_length=20, blank=True)
    review = models.CharField(max_length=20, choices=Review, default=Review.NEEDLESS)

    class Meta:
        ordering = ["-created_at"]
        constraints = [models.UniqueConstraint(fields=["release", "fingerprint"], name="ask_once")]

    def __str__(self) -> str:
        """For the audit log and the ledger, which must not repeat a level."""
        return f"{self.get_kind_display()} of {self.release}"

    def get_absolute_url(self) -> str:
        view = "privacy_preview" if self.kind == self.Kind.PREVIEW else "analysis"
        return reverse(view, args=[self.analysis_id or self.pk])

    @cached_property
    def asked(self) -> Question | Check | PreviewRequest:
        kinds = {"analysis": Question, "check": Check, "preview": PreviewRequest}
        return kinds[self.kind].model_validate(self.request)  # type: ignore[attr-defined]

    @cached_property
    def unreviewed_answer(self) -> Result | Verified | Validated | PreviewScores | None:
        """For staff alone."""
        if not self.stored_answer:
            return None
        if isinstance(self.asked, Check):
            kind = Verified if self.asked.is_verification else Validated
            return kind.model_validate(self.stored_answer)
        whole = Result if isinstance(self.asked, Question) else PreviewScores
        return whole.model_validate(self.stored_answer)

    @property
    def answer(self) -> Result | Verified | Validated | PreviewScores | None:
        return self.unreviewed_answer if self.status == "done" else None

    @property
    def status(self) -> str:
        held: dict[str, str] = {"awaited": "awaiting review", "declined": "rejected"}
        if self.stored_answer:
            return held.get(self.review, "done")
        return "running" if self.job and self.job.is_active else "failed"

    @property
    def problems(self) -> list[str]:
        """What went wrong with the real data is never told."""
        if self.status != "failed":
            return []
        if self.job is None:
            return [DESTROYED]
        if self.kind == self.Kind.CHECK or self.job.resumable:
            return [FAULT]
        return [problem["message"] for problem in self.job.problems]


class Feedback(Entity):
    release = models.ForeignKey(Release, models.PROTECT, related_name="feedback")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = EncryptedField()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"Feedback from {self.author}"
