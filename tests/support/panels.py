"""Settings and measures for the simulated students who are followed over years."""

from benchmarks.panel_coverage import students
from benchmarks.panel_fidelity import Case, Tracks
from tests.support import factories


def settings(**panel):
    return {"id": "id", "groups": ["school"], "panel": {"time": "year", **panel}}


def tracks(frame):
    by = ("subject",) * ("subject" in frame)
    case = Case("id", "year", "score", ("tutored", "year"), ("school",), by)
    return Tracks(frame.reset_index(drop=True), case, frame.year.astype(int) - 2015)


def paths(frame):
    steps = frame.year.astype(str) + frame.school.astype(str) + " "
    return steps.groupby(frame.id).sum()


def panel_run(project, steward):
    csv = students(people=500, years=4).to_csv(index=False).encode()
    spec = factories.small_spec(imputations=1, syntheses=3, **settings())
    return factories.make_run(factories.make_dataset(project, steward, csv), spec)
