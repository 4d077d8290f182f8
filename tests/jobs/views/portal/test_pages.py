import pytest
from django.urls import reverse

from jobs.models import Budget, Query, Spend
from jobs.states import Refused
from synthweb.engine.errors import InputError
from tests.support.evidence import pupil_spec, pupils
from tests.support.factories import make_dataset, make_run, small_spec
from tests.support.pages import form_data, parse, text_of
from tests.support.portal import admit, analyse, answered, ask
from tests.support.releases import approve_run


def test_menus_follow_the_choices_and_make_the_question(client_for, researcher, release, run_jobs):
    client, url = client_for(researcher), reverse("portal_release", args=[release.pk])
    chosen = {"kind": "mean", "outcome": "gender", "column0": "low_income", "column1": "grade"}

    drawn = client.post(url, chosen | {"draw": "1"})
    assert not parse(drawn).select(".errorlist") and not Query.objects.exists()
    given = {"level": "Male", "values0": "Yes", "min1": "5", "columns": "gifted"}
    page = client.post(url, form_data(drawn, "#builder") | given)
    run_jobs()

    text = text_of(client.get(page.url))
    assert "Share of gender being Male by gifted, where grade is at least 5 and low_income" in text
    assert "gifted = No 0." in text


def test_a_schools_number_is_a_code_and_no_amount(client_for, project, steward):
    frame = pupils(1, 600, 20).assign(school=lambda rows: rows.school.str[1:].astype(int) + 1)
    dataset = make_dataset(project, steward, frame.to_csv(index=False).encode())
    release = approve_run(make_run(dataset, pupil_spec(imputations=1, syntheses=2)), steward)
    client, url = client_for(steward), reverse("portal_release", args=[release.pk])

    drawn = client.post(url, {"draw": "1", "kind": "mean", "column0": "school"})
    offered = parse(drawn).select("[value=school]")
    assert {each.parent["name"] for each in offered} == {"column0", "column1", "cluster"}
    client.post(url, form_data(drawn, "#builder") | {"outcome": "maths", "code0": "3"})
    (only,) = Query.objects.get().asked.filters
    assert (only.column, only.min, only.max) == ("school", 3, 3)
    with pytest.raises(InputError, match="“school” has too many values"):
        analyse(steward, release, outcome="maths", columns=["school"])


def test_a_mistake_keeps_the_form_and_names_the_cause(client_for, researcher, release):
    given = {"kind": "linear", "outcome": "math_score", "columns": "math_score"}

    page = client_for(researcher).post(reverse("portal_release", args=[release.pk]), given)

    assert "cannot be both the outcome" in text_of(page)
    assert form_data(page, "#builder")["outcome"] == ["math_score"]


@pytest.mark.parametrize(("decision", "shown"), [("approve", True), ("decline", False)])
def test_an_informal_answer_is_off_then_labelled_and_held_for_review(
    client_for, steward, researcher, release, decision, shown
):
    analysis, client = analyse(researcher, release), client_for(researcher)
    with pytest.raises(Refused, match="only formally private"):
        ask(researcher, analysis, kind="observed")
    Budget.objects.create(population=release.population, allows_informal=True)

    query = answered(ask(researcher, analysis, kind="observed"))

    told = query.unreviewed_answer.explanation
    text = text_of(client.get(analysis.get_absolute_url()))
    assert "Not formally private" in text and told not in text
    assert (Spend.objects.get().kind, Spend.objects.get().rho) == ("informal", 0)
    staff = client_for(steward)
    assert told in text_of(staff.get(reverse("release_activity", args=[release.pk])))
    staff.post(reverse("check_review", args=[query.pk]), {"decision": decision})
    assert (told in text_of(client.get(analysis.get_absolute_url()))) == shown


def test_the_steward_sees_failed_findings_first_and_feedback(
    client_for, steward, researcher, release
):
    failed = analyse(researcher, release)
    answered(ask(researcher, failed, kind="above", threshold=5, epsilon=4))
    analyse(researcher, release, columns=["gender"])
    client_for(researcher).post(reverse("feedback", args=[release.pk]), {"text": "<b>Add year"})

    page = client_for(steward).get(reverse("release_activity", args=[release.pk]))

    first, second = (row.text for row in parse(page).select("tbody tr"))
    assert "on reading_score" in first and "Failed verification" in first
    assert "Failed" not in second
    assert "<b>Add year" in text_of(page)


def test_real_codes_cannot_be_probed_through_pseudonyms(dataset, steward, researcher):
    release = approve_run(make_run(dataset, small_spec(pseudonymous_groups=True)), steward)
    admit(researcher, release, steward)
    analysis = analyse(researcher, release, columns=["reading_score", "school"])

    with pytest.raises(Refused, match="“school” are invented"):
        ask(researcher, analysis, kind="estimate")
    assert not Spend.objects.exists()
