"""What the evidence looks at."""

from pydantic import Field

from ..record import Record


class Evidence(Record):
    """Column lists that are left unset are proposed from the data."""

    strata: tuple[str, ...] | None = None
    small_stratum: int = Field(default=5, ge=2)
    keys: tuple[str, ...] | None = None
    sensitive: tuple[str, ...] | None = None
    control: bool = True
    holdout_share: float = Field(default=0.2, ge=0.05, le=0.5)
