"""What a private run will lose, told before it spends anything. Confidential."""

from collections.abc import Iterator

from ..plan.preflight import Caution
from ..plan.roles import resolve_roles
from ..profile import Profile
from ..spec import Role, Spec
from ..spec.privacy import PrivateMethod
from ..table import Table
from ..wording import counted
from .accounting import gaussian_scale, rho_for
from .conform import strays

MOST_HISTOGRAM_COLUMNS = 8
# The share of the rows beyond which a count's noise blurs even common levels.
HEAVY_NOISE = 0.02


def private_cautions(spec: Spec, profile: Profile, kernel: Table) -> Iterator[Caution]:
    assert spec.privacy
    privacy, roles = spec.privacy, resolve_roles(spec, profile)
    names = [name for name, role in roles.items() if role is Role.SYNTHESISE]
    cases = [f"{n}: {text}" for n in names for text in strays(kernel[n], privacy.domain[n])]
    if cases:
        advice = "Add them to the domain only if it is public knowledge that they can occur."
        yield Caution("warn", "Values outside the domain", advice, tuple(cases))
    if privacy.method is PrivateMethod.HISTOGRAM and len(names) > MOST_HISTOGRAM_COLUMNS:
        text = f"One table of {len(names)} columns is mostly noise. Use MST or AIM."
        yield Caution("warn", "Too many columns for a histogram", text)
    each = rho_for(privacy.epsilon, privacy.delta) / (3 * len(names) * spec.syntheses)
    noise = gaussian_scale(each, privacy.rows_per_person)
    text = (
        f"With {counted(len(names), 'column')} and {counted(spec.syntheses, 'file')}, each count "
        f"will be off by about {noise:,.0f}. Smaller groups than three times that are lost. Fewer "
        "columns or files, or a larger epsilon, mean less noise."
    )
    yield Caution("warn" if noise > HEAVY_NOISE * profile.rows else "info", "Noise", text)
