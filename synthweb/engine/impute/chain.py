"""One chain of imputation, with every parameter drawn from its posterior."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..methods.column import ColumnModel
from ..methods.training import Training
from ..plan.constraints import about
from ..plan.plan import Plan
from ..plan.summary import Trace
from ..plan.variables import BLANK_LEVEL, MISSING, Frame, Variable

# Past this share of shared blanks, a column tied to another by a rule would only echo its draws.
MISSING_TOGETHER = 0.2
BLANK_ODDS = 4
# A model whose predictors are all imputed in a smaller share of its rows has settled after two
# cycles. Later ones redraw its values without fitting it again.
FEW_IMPUTED, SETTLING_CYCLES = 0.12, 2
# The first cycle only starts the chain, so a large file lends it one row in a few.
ROWS_FOR_A_START, MOST_THINNING = 4_000, 4


def impute(
    training: Training,
    random: Callable[[int], np.random.Generator],
    progress: Callable[[float], None],
    model: Callable[..., ColumnModel] = ColumnModel,
    *,
    traced: bool = True,
) -> tuple[Frame, list[Trace]]:
    """Complete `training.observed`, leaving `training.features` up to date with the result.

    Incomplete columns enter the features only once imputed, so the first cycle is a monotone
    pass and not a random fill that later cycles must forget. A chain that is not `traced`, as the
    control's is not, stops once its models have all settled.
    """
    plan, observed, features = training.plan, training.observed, training.features
    missing = {name: states == MISSING for name, states in observed.states.items()}
    incomplete = [variable for variable in plan.variables if missing[variable.name].any()]
    for variable in plan.variables:
        if not missing[variable.name].any():
            features.update(variable, observed)
    blank = {v.name: _blank(v, observed) for v in plan.variables if BLANK_LEVEL in v.levels}
    streams = {variable.name: random(plan.sequence.index(variable.name)) for variable in incomplete}
    predictors = {v.name: _predictors(plan, v, missing, blank) for v in incomplete}
    unsettled = {
        name: any(_share(missing[other], ~missing[name]) > FEW_IMPUTED for other in others)
        for name, others in predictors.items()
    }
    history: dict[str, list[np.ndarray]] = {variable.name: [] for variable in incomplete}
    models: dict[str, ColumnModel] = {}
    cycles = training.spec.cycles
    if not traced and not any(unsettled.values()):
        cycles = min(cycles, SETTLING_CYCLES)
    known = observed
    for cycle in range(cycles if incomplete else 0):
        # Rules look at observed cells and this cycle's draws, so that no old draw locks a new one.
        known = observed.only(plan.sequence)
        for position, variable in enumerate(incomplete):
            name = variable.name
            if cycle < SETTLING_CYCLES or unsettled[name]:
                # The first cycle's model has not seen every predictor, so it is no start.
                previous = models[name] if cycle >= SETTLING_CYCLES else None
                rough = cycle == 0 and cycles > 1
                thinned = rough and variable.depth is None
                models[name] = model(
                    replace(training, frame=known, rough=rough),
                    variable,
                    predictors[name],
                    _thinned(~missing[name]) if thinned else ~missing[name],
                    streams[name],
                    previous,
                )
            models[name].draw(known, features, missing[name], streams[name])
            features.update(variable, known)
            history[name].append(_tracked(variable, observed, known, missing[name]))
            progress((cycle + (position + 1) / len(incomplete)) / cycles)
    return known, [_trace(variable, observed, history[variable.name]) for variable in incomplete]


def _share(marked: np.ndarray, among: np.ndarray) -> float:
    return float(np.count_nonzero(marked & among) / (np.count_nonzero(among) or 1))


def _thinned(rows: np.ndarray) -> np.ndarray:
    positions, kept = np.flatnonzero(rows), np.zeros_like(rows)
    kept[positions[:: np.clip(len(positions) // ROWS_FOR_A_START, 1, MOST_THINNING)]] = True
    return kept


def _blank(variable: Variable, observed: Frame) -> np.ndarray:
    return observed.states[variable.name] == variable.levels.index(BLANK_LEVEL)


def _predictors(
    plan: Plan, variable: Variable, missing: dict[str, np.ndarray], blank: dict[str, np.ndarray]
) -> list[str]:
    earlier, own = plan.before(variable), missing[variable.name]
    echoes = {variable.name}
    for constraint in about(plan.constraints, variable.name):
        if constraint.finding.kind in ("skip", "recode", "combinations"):
            echoes.update(
                name
                for name in constraint.finding.columns
                if name not in earlier and _share(missing[name], own) > MISSING_TOGETHER
            )
    # Adults who missed an examination have the same blanks as infants, who are not measured.
    # Learning from such blanks would give them an infant's weight.
    answered = ~own & ~blank.get(variable.name, own)
    for name, cells in blank.items():
        here, elsewhere = _share(cells, own), _share(cells, answered)
        if here > 0.5 and here * (1 - elsewhere) > BLANK_ODDS * elsewhere * (1 - here):
            echoes.add(name)
    derived = {variable.name}
    for other in plan.variables:
        if derived.intersection(other.sources):
            derived.add(other.name)
    barred = echoes | derived
    return [name for name in plan.sequence if name not in barred]


def _tracked(variable: Variable, observed: Frame, known: Frame, rows: np.ndarray) -> np.ndarray:
    """The mean and spread of the imputed numbers, or of being in the commonest level."""
    if variable.is_amount:
        values = known.numbers[variable.name][rows]
        values = values[~np.isnan(values)]
    else:
        values = known.states[variable.name][rows] == _commonest(variable, observed)
    return np.array([values.mean(), values.std()]) if len(values) else np.zeros(2)


def _commonest(variable: Variable, observed: Frame) -> int:
    states = observed.states[variable.name]
    return int(np.bincount(states[states != MISSING], minlength=1).argmax())


def _trace(variable: Variable, observed: Frame, history: list[np.ndarray]) -> Trace:
    level = variable.levels[_commonest(variable, observed)].text or "blank"
    means, spreads = np.array(history).T.tolist()
    statistic = "mean" if variable.is_amount else f"share of “{level}”"
    return Trace(column=variable.name, statistic=statistic, means=means, spreads=spreads)
