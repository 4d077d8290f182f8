"""Every page that the URLs have, against axe-core, by keyboard, at 200% zoom and on paper."""

import base64
import os
import time
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.urls import reverse
from playwright.sync_api import expect

from jobs.actions.jobs import cancel_job
from jobs.actions.runs import start_run
from tests.access.world import make_world
from tests.support import factories
from tests.support.browser import (
    check_accessible,
    faults_of,
    follow,
    lost_on_paper,
    out_of_reach,
    overflow,
    press,
    settle,
    violations,
)
from tests.support.inline import run_jobs
from tests.support.panels import panel_run
from tests.support.private import SAMPLE_DOMAIN
from tests.support.tour import tour


@pytest.fixture
def inspect(live_server, new_page, page_for):
    """Gives the faults of some visits. SCREENSHOTS names a folder for a picture of each."""

    def faults_at(page, name):
        settle(page)
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}.png", full_page=True, caret="initial")
        # The tables behind charts are many and alike, and slow axe down.
        page.locator("details:not(.chart details)").evaluate_all(
            "(all) => all.forEach((details) => (details.open = true))"
        )
        page.get_by_text("Loading…").first.wait_for(state="detached")
        return [f"{name}: {fault}" for fault in faults_of(page)]

    def visit_all(world, visits, label=""):
        pages, faults = {}, []
        for visit in visits:
            if visit.role not in pages:
                user = world.people.get(visit.role)
                pages[visit.role] = page_for(user) if user else new_page(live_server.url)
            pages[visit.role].goto(visit.url)
            faults += faults_at(pages[visit.role], f"{label} {visit.name}".strip())
        return "\n".join(faults)

    return visit_all


def test_every_page_is_accessible(inspect):
    world = make_world()
    visits = tour(world)

    assert len(visits) > 60
    assert not (faults := inspect(world, visits)), faults


def start(project, steward, **settings):
    spec = factories.small_spec(**settings)
    configuration = factories.make_configuration(factories.make_dataset(project, steward), spec)
    return start_run(actor=steward, configuration=configuration)


def private_run(project, steward):
    privacy = {"method": "mst", "epsilon": 8, "domain": SAMPLE_DOMAIN, "confirmed": True}
    names = factories.sample_csv().decode().partition("\n")[0].split(",")[1:]
    dropped = {name: {"role": "drop"} for name in names if name not in SAMPLE_DOMAIN}
    run = start(project, steward, privacy=privacy, groups=(), columns=dropped, imputations=1)
    run_jobs()
    return run


def unsafe_run(project, steward):
    spec = factories.small_spec(minimum_size=1, method="cart", leaf_size=1)
    return factories.make_run(factories.make_dataset(project, steward), spec)


def cancelled_run(project, steward):
    run = start(project, steward)
    cancel_job(actor=steward, job=run.job)
    return run


@pytest.mark.parametrize(
    ("make_run", "names"),
    [
        (panel_run, "over_time synthesisers"),
        (private_run, "run review ledger configuration"),
        (unsafe_run, "review remedies"),
        (start, "run"),
        (cancelled_run, "run review"),
    ],
)
def test_the_pages_that_differ_for_other_runs(inspect, project, steward, make_run, names):
    run = make_run(project, steward)
    world = SimpleNamespace(people={"steward": steward}, dataset=run.dataset, run=run)
    visits = tour(world, names.split())

    assert len(visits) >= len(names.split())
    assert not (faults := inspect(world, visits, make_run.__name__)), faults


def test_the_pages_that_only_a_form_leads_to(live_server, new_page, project, steward):
    page = new_page(live_server.url)

    def sign_in():
        page.goto(reverse("account_login"))
        page.get_by_label("Email").fill(steward.email)
        page.get_by_label("Password").fill(factories.PASSWORD)
        press(page, "Sign in")

    def check(heading):
        expect(page.get_by_role("heading", level=1)).to_have_text(heading)
        check_accessible(page)

    sign_in()
    page.get_by_role("link", name="People").click()
    page.get_by_label("Email").fill("ada@example.edu")
    page.get_by_role("radio", name="Researcher").check()
    press(page, "Add to the project")
    check("Send this invitation")
    page.goto("/no-such-page/")
    check("There is no such page")

    page.goto(reverse("mfa_activate_totp"))
    page.get_by_label("Password").fill(factories.PASSWORD)
    press(page, "Confirm")
    check("Set up an authenticator app")
    totp = TOTP(base64.b32decode(page.locator("#secret").inner_text()), 6, SHA1(), 30)
    page.locator("[name=code]").fill(totp.generate(time.time()).decode())
    press(page, "Turn it on")
    check("Your recovery codes")
    follow(page, "Replace")
    check("Replace your recovery codes")
    page.goto(reverse("mfa_deactivate_totp"))
    check("Turn off your authenticator app")
    page.context.clear_cookies()
    sign_in()
    check("Enter your code")


def test_the_checks_can_fail(page_for, steward):
    page = page_for(steward)
    page.set_content(
        "<main><input><div style='width: 900px; overflow: auto'>"
        "<p style='width: 2000px; cursor: pointer'>Wide</p></div>"
        "<style>@media print { li { display: none } }</style><li>Lost</li>"
        "<button style='outline: none'>Go</button></main>"
    )

    assert any(line.startswith("label:") for line in violations(page))
    found = "\n".join([*out_of_reach(page), *overflow(page), *lost_on_paper(page)])
    for fault in (
        "cannot use",
        "Focus does not",
        "zoom the page",
        "paper the page",
        "cut off",
        "missing",
    ):
        assert fault in found
