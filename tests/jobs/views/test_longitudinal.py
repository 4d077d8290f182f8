import pytest
from django.urls import reverse

from jobs.dashboards.longitudinal import SECTIONS
from jobs.models import Configuration, Run
from synthweb.engine.spec.panel import Panel, Synthesiser
from tests.support import factories
from tests.support.pages import form_data, parse, text_of
from tests.support.panels import panel_run, students


@pytest.fixture
def run(project, steward):
    return panel_run(project, steward)


def test_the_form_starts_from_the_proposal_and_can_change_or_clear_it(project, steward, client_for):
    csv = students(people=100, subjects=("maths", "reading")).to_csv(index=False).encode()
    url = reverse("configure", args=[factories.make_dataset(project, steward, csv).pk])
    client = client_for(steward)
    data = form_data(client.get(url), "#configure")
    client.post(url, data | {"action": "save", "longitudinal-synthesiser": "fe1"})
    saved = Configuration.objects.get()
    assert saved.spec.panel == Panel(time="year", by=("subject",), synthesiser="fe1")
    assert "FE1" in saved.name

    text = text_of(client.post(url, data | {"action": "run", "longitudinal-by": []}))
    assert "further row key" in text and "Go to People over time" in text
    text = text_of(client.post(url, data | {"action": "run", "longitudinal-time": ""}))
    assert "“id” repeats" in text and not Run.objects.exists()


def test_every_section_draws_its_charts(run, steward, client_for):
    client, url = client_for(steward), reverse("over_time", args=[run.pk])
    assert "Correlations over time" in text_of(client.get(url))
    for section in SECTIONS:
        assert parse(client.get(url, {"section": section})).select(".plot"), section
    text = text_of(client.get(url, {"section": "trajectories", "by": 1}))
    assert "Average “score”, where “sex” is F" in text


def test_a_run_of_one_wave_has_no_such_tabs(finished_run, steward, client_for):
    client = client_for(steward)
    assert "Over time" not in text_of(client.get(finished_run.get_absolute_url()))
    for name in ("over_time", "synthesisers"):
        assert "does not follow people" in text_of(
            client.get(reverse(name, args=[finished_run.pk]))
        )


def test_one_action_puts_every_synthesiser_on_the_map(run, steward, client_for, run_jobs):
    client, url = client_for(steward), reverse("synthesisers_run", args=[run.pk])
    client.post(url)
    assert "6 still to finish" in text_of(client.post(url, follow=True))
    assert sorted(each.spec.panel.synthesiser for each in Run.objects.all()) == sorted(Synthesiser)

    run_jobs()
    page = parse(client.get(reverse("synthesisers", args=[run.pk])))
    rows = {row.th.text.split(":")[0]: row.text for row in page.table.select("tbody tr")}
    assert "fail" in rows["FE2"].lower() and "fail" in rows["IGN"].lower()
    assert "fail" not in rows["WIDE"].lower()
    assert all(each.name in page.figure.text for each in Synthesiser)
