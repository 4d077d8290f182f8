import json
import re

import plotly.graph_objects as go
import pytest
from django.urls import reverse

from jobs.dashboards import risk, utility
from jobs.work.names import REPORT
from synthweb.engine.evaluate import Report
from tests.support import factories
from tests.support.evidence import pupil_spec, pupils
from tests.support.pages import parse, text_of
from tests.support.releases import approve_run

HOSTILE = "<img src=x>"
SECTIONS = [("utility", name) for name in utility.SECTIONS] + [("risk", n) for n in risk.SECTIONS]
ONE_NEST = {"imputations": 1, "syntheses": 2, "cycles": 1}


def run_on(frame, project, steward, spec):
    dataset = factories.make_dataset(project, steward, frame.to_csv(index=False).encode())
    return factories.make_run(dataset, spec)


def every_page(client, run):
    for kind, section in SECTIONS:
        for choice in ("0", "1", "-1"):
            query = {"section": section} | dict.fromkeys(("column", "by", "level"), choice)
            yield client.get(reverse(kind, args=[run.pk]), query)
    for name in ("run", "analyses", "alternatives", "remedies", "board_packet"):
        yield client.get(reverse(name, args=[run.pk]))


def test_names_and_levels_stay_text_on_every_page(project, steward, client_for):
    frame = pupils(1, 400, 20).replace({"race": {"B": HOSTILE}, "school": {"S001": HOSTILE}})
    run = run_on(frame.rename(columns={"maths": HOSTILE}), project, steward, pupil_spec(**ONE_NEST))
    charts = set()
    for response in every_page(client_for(steward), run):
        assert response.status_code == 200
        assert HOSTILE not in response.text
        charts.update(script.text for script in parse(response).select(".chart script"))
    assert len(charts) > 15
    for chart in charts:
        # Long labels are wrapped after they are escaped.
        assert "<" not in json.dumps(json.loads(chart)).replace("<br>", "")
        go.Figure(json.loads(chart))


@pytest.mark.parametrize("columns", [["id", "maths"], ["id", "sex", "race"]])
def test_a_run_with_little_to_show_says_so(columns, project, steward, client_for):
    nothing = {"strata": [], "keys": [], "sensitive": [], "control": False}
    run = run_on(
        pupils(1, 200)[columns], project, steward, pupil_spec(nothing, groups=[], **ONE_NEST)
    )
    pages = [text_of(response) for response in every_page(client_for(steward), run)]
    assert any("This run has no groups" in page for page in pages)
    assert any("Do not release as it stands" in page and "was not run" in page for page in pages)
    assert not any(re.search(r"\b(None|nan)\b(?! is| has| Only)", page[:-1]) for page in pages[:-5])


def test_the_risk_dashboard_drills_down_to_one_subgroups_strata(finished_run, reviewer, client_for):
    at_risk = finished_run.blobs.load(REPORT, Report).risk.at_risk
    levels = [level for level in at_risk.levels if level.at_risk]
    for name in ("race", "school"):
        position, level = next((n, v) for n, v in enumerate(levels, 1) if v.column == name)
        query = {"section": "at-risk", "level": position}
        page = parse(client_for(reviewer).get(reverse("risk", args=[finished_run.pk]), query))
        rows = page.select_one("#figures tbody").select("tr")
        assert sum(int(row.select("td")[-3].text) for row in rows) == level.at_risk


def test_the_board_packet_stands_alone_and_records_the_override(dataset, reviewer, client_for):
    spec = factories.small_spec(evidence={"control": False}, package={"description": "For study."})
    run = factories.make_run(dataset, spec)
    approve_run(run, reviewer, reason="Minute 12.", override_reason="The board accepts it.")
    response = client_for(reviewer).get(reverse("board_packet", args=[run.pk]))
    assert response["Content-Disposition"].startswith("attachment")
    assert not parse(response).select("script, link, img, iframe, [href], [src]")
    assert "url(" not in response.text
    for part in ("For study.", "Minute 12.", "The board accepts it.", "“Membership” was not run"):
        assert part in text_of(response)
    assert f"Approved by {reviewer}" in text_of(response)
    assert "control = false" in response.text


def test_runs_are_compared_in_a_constant_number_of_queries(
    finished_run, steward, client_for, django_assert_max_num_queries
):
    client, url = client_for(steward), reverse("compare", args=[finished_run.dataset_id])
    factories.make_run(finished_run.dataset, factories.small_spec(evidence={"control": False}))
    client.get(url)
    with django_assert_max_num_queries(30) as few:
        text = text_of(client.get(url))
    assert "Setting Run 1 Run 2 evidence.control True False" in text
    for _ in range(4):
        factories.make_run(finished_run.dataset)
    with django_assert_max_num_queries(len(few)):
        assert "Check Run 2 Run 5 Real" in text_of(client.get(url, {"run": [2, 5]}))
