"""The figures behind the risk checks."""

from ...record import Record

Figure = float | None

NEGLIGIBLE = 0.1  # matches expected by chance, below which deleting them reveals nothing


class Stratum(Record):
    values: tuple[str, ...]
    records: int
    exact: int
    near: int


class AtRiskLevel(Record):
    column: str
    level: str
    rows: int
    at_risk: int
    exact: int
    near: int


class Match(Record):
    """`row` counts the real records from 1, and `files` the files that hold its copy."""

    row: int
    stratum: tuple[str, ...]
    files: int


class AtRisk(Record):
    """`by_size` counts the records in strata of one, two and so on. The lists hold the worst."""

    strata: tuple[str, ...]
    threshold: int
    records: int
    small_strata: int
    by_size: tuple[int, ...]
    exact: int
    exact_expected: Figure
    near: int
    near_expected: Figure
    # The at-risk records that the control never saw, from which the expected numbers come.
    held_out: int = 0
    levels: tuple[AtRiskLevel, ...]
    worst_strata: tuple[Stratum, ...]
    matches: tuple[Match, ...]


class Attack(Record):
    """How often an attack succeeds on people who were in the data, and on those held out."""

    check: str
    target: str
    people: str
    members: int
    held_out: int
    member_rate: Figure
    held_out_rate: Figure
    excess: Figure
    noise: Figure


class Uniques(Record):
    real: Figure
    replicated: Figure


class MatchRisk(Record):
    expected_matches: Figure
    true_match_rate: Figure
    false_match_rate: Figure


class Attribution(Record):
    """Averaged over the files. `floor` needs no keys; the `real_` figures use the real data."""

    column: str
    dcap: Figure
    floor: Figure
    real_dcap: Figure
    tcap: Figure
    disco: Figure
    real_disco: Figure


class UniformGroups(Record):
    column: str
    groups: int
    people: int
    shown: int


class Membership(Record):
    people: str
    view: str
    members: int
    held_out: int
    auc: Figure
    noise: Figure


class Distances(Record):
    """Gower distances to the closest real record, at each of `quantiles`."""

    view: str
    quantiles: tuple[float, ...]
    synthetic: tuple[Figure, ...]
    real: tuple[Figure, ...]


class Recovery(Record):
    """How well the files' averages recover something about small groups."""

    check: str
    target: str
    groups: int
    correlation: Figure
    held_out: Figure = None
    with_earlier: bool = False


class RiskFigures(Record):
    keys: tuple[str, ...] = ()
    sensitive: tuple[str, ...] = ()
    held_out: int = 0
    earlier_releases: int = 0
    at_risk: AtRisk | None = None
    attacks: tuple[Attack, ...] = ()
    uniques: Uniques | None = None
    match_risk: MatchRisk | None = None
    attribution: tuple[Attribution, ...] = ()
    uniform_groups: tuple[UniformGroups, ...] = ()
    membership: tuple[Membership, ...] = ()
    distances: tuple[Distances, ...] = ()
    # The share of control rows nearer to a member than to one of as many held-out people.
    nearer_members: Figure = None
    recoveries: tuple[Recovery, ...] = ()
