from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import DatabaseError, connection, transaction

from jobs.actions import ledger
from jobs.actions.retention import destroy_dataset
from jobs.models import Blob, Job, Population, Query, Spend
from jobs.states import Refused
from synthweb.engine.privacy.accounting import epsilon_for, rho_for
from synthweb.engine.spec.privacy import Privacy
from tests.support.factories import make_dataset, make_member, make_run
from tests.support.portal import admit, analyse, answered, ask
from tests.support.releases import approve_run

ONE = rho_for(1, 1e-9)


@pytest.fixture
def analysis(steward, researcher, finished_run):
    release = approve_run(finished_run, steward)
    admit(researcher, release, steward)
    return analyse(researcher, release)


def limit(steward, analysis, checks=100, each=100):
    """Room for so many checks at an epsilon of one."""
    ledger.set_budget(
        actor=steward,
        population=analysis.release.population,
        epsilon=epsilon_for(checks * ONE, 1e-9),
        researcher_epsilon=epsilon_for(each * ONE, 1e-9),
        allows_informal=False,
    )


def at_once(requests):
    barrier = Barrier(len(requests))

    def attempt(request):
        barrier.wait()
        try:
            return request()
        except Refused:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(attempt, requests))


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_twenty_concurrent_queries_never_overspend(project, steward, researcher, analysis):
    """They ask about two datasets, so that only the population's lock is common to them all."""
    other = make_member(project, "researcher")
    release = approve_run(make_run(make_dataset(project, steward)), steward)
    admit(other, release, steward)
    askers = [(researcher, analysis), (other, analyse(other, release))] * 10
    limit(steward, analysis, checks=7.5, each=5.5)

    results = at_once(
        [
            lambda n=n, asker=asker: ask(*asker, kind="above", threshold=n)
            for n, asker in enumerate(askers)
        ]
    )

    assert len(list(filter(None, results))) == Spend.objects.count() == 7
    assert Job.objects.filter(query__kind="check").count() == 7
    assert max(Spend.objects.filter(user=user).count() for user in (researcher, other)) <= 5


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_the_same_query_at_once_is_paid_for_once(researcher, analysis):
    results = at_once([lambda: ask(researcher, Query.objects.get(pk=analysis.pk))] * 8)

    assert len({query.pk for query in results}) == Spend.objects.count() == 1


def test_the_debit_comes_before_any_work(researcher, analysis):
    query = ask(researcher, analysis, epsilon=2)

    assert query.status == "running"
    assert Spend.objects.get().rho == pytest.approx(rho_for(2, 1e-9))
    assert answered(query).answer.parts >= 20
    assert not Blob.objects.filter(folder=query.job_id).exists()


def test_a_repeat_by_anyone_gets_the_stored_answer_free(project, steward, researcher, analysis):
    first, other = answered(ask(researcher, analysis)), make_member(project, "researcher")
    admit(other, analysis.release, steward)
    limit(steward, analysis, checks=0)

    again = ask(other, analyse(other, analysis.release))

    assert again.answer == first.answer
    assert Spend.objects.count() == 1


def test_an_allowance_is_a_persons_own_and_can_be_raised(steward, researcher, analysis):
    limit(steward, analysis, each=1)
    ask(researcher, analysis)

    with pytest.raises(Refused, match="Your allowance has room for an epsilon of 0,"):
        ask(researcher, analysis, kind="estimate")
    assert Query.objects.filter(kind="check").count() == 1

    population = analysis.release.population
    ledger.set_allowance(actor=steward, population=population, user=researcher, epsilon=2)
    ask(researcher, analysis, kind="estimate")
    assert ledger.researcher_balance(population, researcher).checks_left == 1


def test_every_population_that_went_into_the_data_pays(
    project, steward, researcher, dataset, analysis
):
    others = Population.objects.create(project=project, name="Others")
    stacked = make_dataset(project, steward)
    stacked.sources.add(make_dataset(project, steward, population=others))
    dataset.sources.add(stacked)
    ledger.set_budget(
        actor=steward, population=others, epsilon=1, researcher_epsilon=4, allows_informal=False
    )

    ask(researcher, analysis)
    privacy = Privacy(method="mst", epsilon=1, domain={"grade": [3, 4]})
    with pytest.raises(Refused, match="budget of “Others” has room for an epsilon of 0,"):
        ledger.debit_run(actor=steward, run=dataset.runs.get(), privacy=privacy)

    for population in (dataset.population, others):
        assert ledger.population_balance(population).spent == pytest.approx(1)


def test_a_failed_check_says_nothing_and_is_retried_free(
    researcher, analysis, run_jobs, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr("jobs.work.queries.answer_check", lambda *_: int("a secret"))
        query = ask(researcher, analysis)
        run_jobs(raise_faults=False)
    assert "ValueError" not in Query.objects.get(pk=query.pk).problems[0]

    assert answered(ask(researcher, analysis)).status == "done"
    assert Spend.objects.count() == 1


def test_the_ledger_and_answers_outlive_the_data(steward, researcher, dataset, analysis):
    done, waiting = answered(ask(researcher, analysis)), ask(researcher, analysis, kind="estimate")

    destroy_dataset(actor=steward, dataset=dataset)

    assert Spend.objects.count() == 2
    assert ask(researcher, analysis).answer == done.answer
    assert "destroyed" in Query.objects.get(pk=waiting.pk).problems[0]
    with pytest.raises(Refused, match="destroyed"):
        ask(researcher, analysis, kind="overlap")
    assert analyse(researcher, analysis.release, columns=["gender"]).status == "done"


def test_the_database_refuses_to_change_the_ledger(researcher, analysis):
    ask(researcher, analysis)

    for change in (lambda: Spend.objects.update(rho=0), Spend.objects.all().delete):
        with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
            change()
