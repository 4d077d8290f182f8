import json

import pytest
from django.urls import reverse

from jobs.models import Budget, Query, Run, Spend
from jobs.navigation import RUN_TABS
from synthweb.engine.privacy.accounting import rho_for
from tests.support.pages import form_data, text_of
from tests.support.portal import admit, analyse, answered, ask
from tests.support.private import SAMPLE_DOMAIN
from tests.support.releases import approve_run, download


@pytest.fixture
def configure(client_for, steward, dataset):
    """Opens the private section, and sends the page with changes to it."""
    client, url = client_for(steward), reverse("configure", args=[dataset.pk])
    data = form_data(client.get(url), "#configure")
    section = form_data(client.post(url, data | {"draw": "privacy"}), "div")
    data |= section | {"sections": [*data["sections"], "privacy"], "files-syntheses": 2}

    def send(action="run", **changes):
        given = {f"privacy-{name}": value for name, value in ({"method": "mst"} | changes).items()}
        return client.post(url, data | given | {"action": action})

    return send


def test_nothing_runs_until_the_domain_is_confirmed(configure):
    assert "confirm that it is public knowledge" in text_of(configure())
    assert not Run.objects.exists() and not Spend.objects.exists()


def test_the_proposed_domain_holds_no_real_extreme_or_rare_level(configure, dataset):
    configure("save")

    domain, kernel = dataset.configurations.get().spec.privacy.domain, dataset.load_kernel()
    assert domain["math_score"].min % 100 == domain["math_score"].max % 100 == 0
    disability = kernel["disability"].spell().to_pylist()
    assert min(map(disability.count, domain["disability"])) >= 10
    assert len(domain["disability"]) < len(kernel["disability"].levels)


def test_a_check_tells_what_lies_outside_a_pasted_domain(configure):
    page = configure("check", confirmed="on", pasted=json.dumps({"grade": [3, 4, 5]}))

    assert "grade: Not in the domain" in text_of(page)


def test_a_private_run_is_paid_for_shown_released_and_checked(
    configure, client_for, steward, researcher, run_jobs
):
    configure(confirmed="on", epsilon=8, pasted=json.dumps(SAMPLE_DOMAIN))
    assert Spend.objects.get().rho == pytest.approx(rho_for(8, 1e-9))
    run_jobs()

    run, client = Run.objects.get(), client_for(steward)
    for view in [tab.view for tab in RUN_TABS if tab.when(run)] + ["board_packet"]:
        assert client.get(reverse(view, args=[run.pk])).status_code == 200
    remedies = text_of(client.get(reverse("remedies", args=[run.pk])))
    assert "Use AIM" in remedies and "minimum size" not in remedies
    release = approve_run(run, steward)
    assert b"epsilon = 8" in download(client, release)["README.md"]

    admit(researcher, release, steward)
    check = ask(researcher, analyse(researcher, release), kind="estimate")
    assert answered(check).status == "done"
    assert "has room for an epsilon of 5." in text_of(configure(confirmed="on", epsilon=8))
    assert Run.objects.count() == 1


def test_a_preview_spends_nothing_and_reads_no_real_row(
    client_for, steward, finished_run, run_jobs
):
    release, client = approve_run(finished_run, steward), client_for(steward)
    url = reverse("privacy_preview_new", args=[release.pk])

    page = client.post(url, form_data(client.get(url), "main form.card") | {"epsilons": "100, 0.1"})
    job = Query.objects.get().job
    assert job.dataset is None and "kernel" not in job.blobs
    run_jobs()

    noisy, clear = Query.objects.get().answer.scores
    assert noisy < clear - 100
    assert f"{clear:.0f}" in text_of(client.get(page.url))
    assert not Spend.objects.exists()


def test_a_steward_sets_the_limits(client_for, steward, dataset):
    client, url = client_for(steward), reverse("ledger", args=[dataset.population_id])

    client.post(url, form_data(client.get(url), "main form.card") | {"epsilon": 3})

    budget = Budget.objects.get()
    assert (budget.epsilon, budget.researcher_epsilon, budget.allows_informal) == (3, 4, False)
    assert "0 of 3" in text_of(client.get(url))
