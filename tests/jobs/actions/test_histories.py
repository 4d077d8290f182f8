"""Which earlier releases a run is checked against."""

import pytest

from jobs import policies
from jobs.actions.runs import start_run
from jobs.models import Population
from tests.support.factories import make_configuration, make_dataset, make_run
from tests.support.releases import approve_run


@pytest.fixture
def datasets(project, steward, dataset):
    """Two populations' datasets, and one that was built from both."""
    others = Population.objects.create(project=project, name="Others")
    second = make_dataset(project, steward, population=others)
    joined = make_dataset(project, steward, population=dataset.population)
    joined.sources.add(dataset, second)
    return {"first": dataset, "second": second, "joined": joined}


@pytest.mark.parametrize(
    ("released", "later", "overlap"),
    [("second", "joined", True), ("joined", "second", True), ("first", "second", False)],
)
def test_a_release_counts_for_every_population_in_it(steward, datasets, released, later, overlap):
    begun = make_run(datasets[later])
    release = approve_run(make_run(datasets[released]), steward)

    run = start_run(actor=steward, configuration=make_configuration(datasets[later]))

    assert run.job.parameters["earlier"] == [str(release.pk)] * overlap
    assert any("Release 1" in blocker for blocker in policies.blockers(begun)) == overlap
