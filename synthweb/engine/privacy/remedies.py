"""What can be changed when a private run's check goes badly."""

from collections.abc import Iterator

from ..spec import Spec
from ..spec.privacy import PrivateMethod
from .problems import MOST_AIM_COLUMNS

AGAIN = " A new run spends from the privacy budget again."


def private_remedies(spec: Spec, *, is_risk: bool) -> Iterator[tuple[str, str, Spec]]:
    """Each has a title, its effect and the spec to run."""
    privacy = spec.privacy
    assert privacy

    def changed(**settings: object) -> Spec:
        return spec.model_copy(update={"privacy": privacy.model_copy(update=settings)})

    if is_risk:
        epsilon = max(privacy.epsilon / 2, 0.001)
        effect = "The noise is about twice as large, and every estimate less exact."
        yield f"Lower epsilon to {epsilon:g}", effect + AGAIN, changed(epsilon=epsilon)
        return
    if len(privacy.domain) <= MOST_AIM_COLUMNS:
        effect = "It measures more two-way tables for the same epsilon, and takes longer."
        yield "Use AIM", effect + AGAIN, changed(method=PrivateMethod.AIM)
    if spec.syntheses > 2:
        effect = "Each file has more of the budget. Researchers' intervals are wider."
        yield "Make two files", effect + AGAIN, spec.model_copy(update={"syntheses": 2})
    epsilon = min(2 * privacy.epsilon, 1000)
    effect = "The noise is about half as large, and the guarantee weaker."
    yield f"Raise epsilon to {epsilon:g}", effect + AGAIN, changed(epsilon=epsilon)
