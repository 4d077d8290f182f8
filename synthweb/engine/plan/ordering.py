"""The visit sequence: the order in which columns are drawn."""

from .draft import Draft


def visit_sequence(draft: Draft) -> list[str]:
    """What stays real comes first, then strata, the survey design and the steward's own order.
    The rest keep the file's order, with group columns last. A column waits for its sources,
    and for the predictors that were named for it."""
    spec, variables = draft.spec, draft.variables
    chosen = (
        *spec.within,
        spec.weight,
        spec.survey_strata,
        spec.survey_cluster,
        *spec.visit_sequence,
    )

    def rank(name: str) -> tuple[int, int]:
        variable = variables[name]
        if variable.redrawn == 0:
            return 0, 0
        if name in draft.kept and not spec.changes_keys_only:
            return 1, 0
        if name in chosen:
            return 2, chosen.index(name)
        return (3, 0) if variable.depth is None else (4, variable.depth)

    needs: dict[str, list[str]] = {name: [] for name in variables}

    def waits_for(name: str, other: str, seen: set[str]) -> bool:
        seen.add(name)
        return name == other or any(
            waits_for(need, other, seen) for need in needs[name] if need not in seen
        )

    firm = [(source, name) for name in variables for source in variables[name].sources]
    # A group's value is drawn from its people's, so it moves forward only for a rule.
    asked = [
        (first, name)
        for name in variables
        for first in spec.column(name).inputs
        if first in variables and variables[first].depth is None
    ]
    wished = [(first, name) for first, name in draft.after + asked if rank(name)[0] > 2]
    for first, name in firm + wished:
        if rank(name)[0] > 1 and not waits_for(first, name, set()):
            needs[name].append(first)

    sequence: dict[str, None] = {}

    def visit(name: str) -> None:
        if name not in sequence:
            for need in needs[name]:
                visit(need)
            sequence[name] = None

    for name in sorted(variables, key=rank):
        # A derived column that comes early in the file should not drag its sources forward.
        if not variables[name].sources or rank(name)[0] <= 2:
            visit(name)
        for derived in variables.values():
            ready = derived.sources and all(need in sequence for need in needs[derived.name])
            if ready and rank(name)[0] > 1:
                visit(derived.name)
    for name in variables:
        visit(name)
    _note_late_inputs(draft, list(sequence))
    return list(sequence)


def _note_late_inputs(draft: Draft, sequence: list[str]) -> None:
    for position, name in enumerate(sequence):
        inputs = draft.spec.column(name).inputs
        if late := [other for other in sequence[position + 1 :] if other in inputs]:
            text = f"It is drawn before {', '.join(late)}, which only its imputation can use."
            draft.note("late predictors", name, text)
