"""From a researcher's invitation to a verified result, and a steward's private run."""

import os

from django.urls import reverse
from playwright.sync_api import expect

from jobs.models import Run, Spend
from tests.access.routes import ROUTES
from tests.access.world import make_world, url_of
from tests.support.browser import check_accessible, follow, press, settle
from tests.support.factories import PASSWORD
from tests.support.inline import run_jobs


def look_at(page, name):
    check_accessible(page)
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png", full_page=True, caret="initial")


def choose(page, label, option):
    """Some menus draw the form again."""
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.get_by_label(label, exact=True).select_option(option)
    settle(page)


def confidential_figures(world):
    kernel = world.dataset.load_kernel()
    scores = kernel["math_score"].values
    mean = scores[scores > 0].mean()
    return [*kernel["student_id"].spell().to_pylist(), f"{mean:.3f}", world.dataset.filename]


def test_from_an_invitation_to_a_verified_result(live_server, new_page, page_for):
    world = make_world()
    steward = page_for(world.people["steward"])
    steward.goto(reverse("project_people", args=[world.project.pk]))
    steward.get_by_label("Email", exact=True).fill("ada@example.edu")
    steward.get_by_role("radio", name="Researcher").check()
    press(steward, "Add to the project")
    link = steward.get_by_label("Link for").input_value()
    steward.goto(world.release.get_absolute_url())
    steward.locator("select[name=researcher]").select_option(label="ada@example.edu")
    press(steward, "Give access")
    expect(steward.get_by_text("can download it after")).to_be_visible()

    page, seen = new_page(live_server.url), []
    page.goto(link[link.index("/", len("https://")) :])
    page.get_by_label("Your name").fill("Ada Quinn")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    press(page, "Create account")
    page.get_by_role("link", name="Release 1").click()
    press(page, "I accept these terms")
    follow(page, "Analyse and verify")
    choose(page, "Outcome", "math_score")
    page.get_by_role("group", name="Predictors", exact=True).get_by_label("science_score").check()
    choose(page, "Filter 1", "grade")
    page.get_by_label("grade is at least").fill("3")
    look_at(page, "portal-menus")
    seen.append(page.content())
    press(page, "Run on the synthetic files")
    expect(page.get_by_text("Working on it")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("row", name="science_score")).to_be_visible()
    page.get_by_label("Epsilon").fill("4")
    press(page, "Ask")
    expect(page.get_by_text("Working on it")).to_be_visible()
    run_jobs()

    expect(page.get_by_text("The real data support the finding")).to_be_visible()
    look_at(page, "portal-verified")
    seen.append(page.content())
    for name, (readers, *_) in ROUTES.items():
        if readers & {"steward", "reviewer"}:
            response = page.request.get(url_of(name, world))
            assert "researcher" in readers or response.status == 403, name
            seen.append(response.body().decode(errors="replace"))
    everything = "".join(seen)
    assert [figure for figure in confidential_figures(world) if figure in everything] == []


def test_a_steward_confirms_the_domain_of_a_private_run(page_for, steward, dataset):
    page = page_for(steward)
    page.goto(reverse("configure", args=[dataset.pk]))
    page.get_by_text("Differential privacy", exact=False).first.click()
    page.get_by_label("Private method").select_option("mst")
    page.get_by_label("Highest of math_score").fill("800")
    press(page, "Start the run")
    expect(page.locator("#problems")).to_contain_text("confirm that it is public knowledge")
    look_at(page, "private-domain")

    page.get_by_label("I confirm that these levels and bounds").check()
    press(page, "Start the run")

    expect(page.get_by_role("heading", level=1)).to_contain_text("MST, epsilon 1")
    assert Run.objects.get().spec.privacy.domain["math_score"].max == 800
    assert Spend.objects.get().kind == "run"
