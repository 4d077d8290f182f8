"""Every page that the URLs have, against axe-core, by keyboard, at 200% zoom and on paper."""

import os

from tests.access.world import make_world
from tests.support.browser import lost_on_paper, out_of_reach, overflow, settle, violations
from tests.support.tour import tour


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
    found = [*violations(page), *out_of_reach(page), *overflow(page), *lost_on_paper(page)]
    return [f"{name}: {fault}" for fault in found]


def test_every_page_is_accessible(live_server, new_page, page_for):
    world = make_world()
    visits, pages, faults = tour(world), {"visitor": new_page(live_server.url)}, []
    for visit in visits:
        if visit.role not in pages:
            pages[visit.role] = page_for(world.people[visit.role])
        pages[visit.role].goto(visit.url)
        faults += faults_of(pages[visit.role], visit.name)

    assert len(visits) > 50
    assert not faults, "\n".join(faults)


def test_the_checks_can_fail(page_for, steward):
    page = page_for(steward)
    page.set_content(
        "<main><input><div style='width: 900px; overflow: auto'>"
        "<p style='width: 2000px; cursor: pointer'>Wide</p></div></main>"
    )

    assert any(line.startswith("label:") for line in violations(page))
    assert out_of_reach(page)
    assert overflow(page)
    assert lost_on_paper(page)
