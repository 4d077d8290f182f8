"""The privacy ledger. Costs are kept as rho, which adds up, and shown as epsilon."""

from django.conf import settings
from django.db import models

from synthweb.engine.privacy.accounting import LEDGER_DELTA, epsilon_for

from .base import Entity
from .project import Population


class Budget(Entity):
    """A population's limits. Until a steward sets them, an unsaved one gives the defaults."""

    population = models.OneToOneField(Population, models.PROTECT, related_name="budget")
    epsilon = models.FloatField(default=10)
    researcher_epsilon = models.FloatField(default=4)
    # Whether researchers may ask for answers that are not formally private.
    allows_informal = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Privacy budget of {self.population}"

    @classmethod
    def of(cls, population: Population) -> "Budget":
        return cls.objects.filter(population=population).first() or cls(population=population)


class Allowance(Entity):
    """One researcher's own limit, in place of the budget's."""

    population = models.ForeignKey(Population, models.PROTECT, related_name="allowances")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    epsilon = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["population", "user"], name="one_allowance")]

    def __str__(self) -> str:
        return f"Allowance of {self.user}"


class Spend(Entity):
    """A line of the ledger. The database refuses to change or delete one."""

    class Kind(models.TextChoices):
        RUN = "run", "Private synthesis"
        VERIFICATION = "verification"
        VALIDATION = "validation"
        # It has no rho, and is counted apart.
        INFORMAL = "informal", "Not formally private"

    population = models.ForeignKey(Population, models.PROTECT, related_name="spends")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)
    rho = models.FloatField()
    # The run or query, which may since have been destroyed.
    subject = models.TextField()
    subject_id = models.UUIDField()

    class Meta:
        ordering = ["-created_at"]
        constraints = [models.CheckConstraint(condition=models.Q(rho__gte=0), name="no_refunds")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.subject}"

    @property
    def epsilon(self) -> float:
        return epsilon_for(self.rho, LEDGER_DELTA)
