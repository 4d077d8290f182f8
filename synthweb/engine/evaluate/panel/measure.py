"""Take every measure of a panel."""

from ..checks import Check
from ..study import Study
from .change import Change
from .figures import PanelFigures
from .following import Timetable
from .people import attack_histories
from .risk import measure_own_means, measure_paths
from .utility import fit_both_models, measure_change


def measure_panel(study: Study) -> tuple[PanelFigures, list[Check]]:
    timetable = Timetable(study)
    change = Change(timetable)
    tables, checks = measure_change(timetable, change)
    own_means, means_check = measure_own_means(timetable)
    paths, paths_check = measure_paths(timetable)
    figures = PanelFigures(
        time=timetable.time,
        people=len(timetable.real.layout.entries),
        waves=len(timetable.waves),
        fixed=timetable.fixed,
        tables=tables,
        models=fit_both_models(timetable, change),
        own_means=own_means,
        paths=paths,
    )
    return figures, [
        *checks,
        means_check,
        paths_check,
        *attack_histories(timetable, change.outcomes),
    ]
