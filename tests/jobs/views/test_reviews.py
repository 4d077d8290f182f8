import pytest
from django.urls import reverse

from jobs import gate
from jobs.actions.reviews import request_review
from jobs.models import Release, Review
from tests.support.factories import make_run, small_spec
from tests.support.pages import form_data, parse, text_of

FORM = "#decide > form"


@pytest.fixture
def url(finished_run):
    return reverse("review", args=[finished_run.pk])


@pytest.fixture
def blockers(monkeypatch):
    found = []
    monkeypatch.setattr(gate, "blockers", lambda run: found)
    return found


def test_what_is_released_unchanged_comes_before_the_decision(client_for, steward, url):
    page = parse(client_for(steward).get(url))

    assert "school" in page.select_one("#unchanged ul").text
    assert page.select_one("#unchanged").find_next(id="decide")


def test_a_double_click_leads_twice_to_one_release(client_for, steward, url, blockers):
    client = client_for(steward)
    data = form_data(client.get(url), FORM) | {"decision": "approve", "reason": "Sound."}

    first, second = client.post(url, data), client.post(url, data)

    assert first.url == second.url == Release.objects.get().get_absolute_url()
    assert "they approved their own work" in text_of(client.get(first.url))


def test_a_missing_override_is_asked_for_and_the_reason_is_kept(client_for, steward, url, blockers):
    blockers.append("Copies: too many.")
    client = client_for(steward)
    data = form_data(client.get(url), FORM) | {"decision": "approve", "reason": "Sound."}

    response = client.post(url, data)

    assert "Copies: too many." in text_of(response)
    assert "To approve despite the risk checks, write why." in text_of(response)
    assert form_data(response, FORM)["reason"] == ["Sound."]
    assert not Review.objects.exists()
    assert client.post(url, data | {"decision": "reject"}).status_code == 302


def test_a_stale_page_is_shown_afresh_before_it_can_approve(client_for, steward, url, blockers):
    client = client_for(steward)

    response = client.post(url, {"seen": "other", "decision": "approve", "reason": "Sound."})

    assert "changed after you opened this page" in text_of(response)
    assert not Release.objects.exists()
    client.post(url, form_data(response, FORM) | {"decision": "approve"})
    assert Release.objects.get().review.reason == "Sound."


def test_the_author_is_offered_a_colleague_instead_of_approval(client_for, steward, reviewer, url):
    own, other = (text_of(client_for(user).get(url)) for user in (steward, reviewer))

    assert "a second person must approve it" in own
    assert "Approve the release" not in own
    assert "Approve the release" in other


def test_requested_reviews_lead_the_queue(client_for, steward, reviewer, dataset):
    runs = [make_run(dataset) for _ in range(3)]
    request_review(actor=steward, run=runs[1])

    links = parse(client_for(reviewer).get(reverse("queue"))).select("tbody th a")

    assert [link.text[:5] for link in links] == ["Run 2", "Run 3", "Run 1"]


def test_comments_stay_text(client_for, reviewer, finished_run):
    url, text = reverse("comment", args=[finished_run.pk]), "<script>1</script> & more"

    response = client_for(reviewer).post(url, {"text": text}, follow=True)

    assert parse(response).select_one(".comment .prose").text == text


def test_the_reviewer_reads_the_words_that_go_out_with_the_files(client_for, dataset, reviewer):
    run = make_run(dataset, small_spec(package={"description": "Pupils of Elm Street."}))
    page = client_for(reviewer).get(reverse("review", args=[run.pk]))

    assert "Description Pupils of Elm Street." in text_of(page)
