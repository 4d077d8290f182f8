"""Every page that the URLs have, against axe-core, at 200% zoom and on paper."""

import os

from tests.access.routes import ROUTES
from tests.access.world import make_world, url_of
from tests.support.browser import lost_on_paper, overflow, settle, violations

# A page is looked at as the first of these who may see it.
ROLES = ("visitor", "steward", "administrator", "researcher")
# Pages that look different to someone else.
ALSO = [("release", "researcher"), ("release", "researcher yet to accept"), ("review", "reviewer")]


def faults_of(page, name):
    settle(page)
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png", full_page=True, caret="initial")
    # The tables behind charts are many and alike, and slow axe down.
    page.locator("details:not(.chart details)").evaluate_all(
        "(all) => all.forEach((details) => (details.open = true))"
    )
    page.get_by_text("Loading…").first.wait_for(state="detached")
    settle(page)
    found = [*violations(page), *overflow(page), *lost_on_paper(page)]
    return [f"{name}: {fault}" for fault in found]


def test_every_page_is_accessible(live_server, new_page, page_for):
    world = make_world()
    visits = [
        (name, next(role for role in ROLES if role in readers))
        for name, (readers, *_) in ROUTES.items()
        if readers.intersection(ROLES)
    ]
    pages = {"visitor": new_page(live_server.url)}
    seen, faults = set(), []
    for name, role in [*visits, *ALSO]:
        page = pages.get(role) or pages.setdefault(role, page_for(world.people[role]))
        response = page.request.get(url_of(name, world))
        is_page = "content-disposition" not in response.headers and response.body().startswith(
            b"<!doctype"
        )
        if is_page and (response.url, role) not in seen:
            seen.add((response.url, role))
            page.goto(response.url)
            faults += faults_of(page, f"{name} as {role}")

    assert len(seen) > 40
    assert not faults, "\n".join(faults)


def test_the_checks_can_fail(page_for, steward):
    page = page_for(steward)
    page.set_content(
        "<main><input><div style='width: 900px; overflow: auto'>"
        "<p style='width: 2000px'>Wide</p></div></main>"
    )

    assert any(line.startswith("label:") for line in violations(page))
    assert overflow(page)
    assert lost_on_paper(page)
