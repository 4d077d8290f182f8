from django.urls import reverse
from playwright.sync_api import expect

from tests.support.browser import check_accessible, lost_on_paper, overflow
from tests.support.panels import panel_run


def test_the_pages_of_a_panel_draw_and_are_accessible(project, steward, page_for):
    page, run = page_for(steward), panel_run(project, steward)
    page.goto(reverse("over_time", args=[run.pk]))
    for label in ("Transitions", "Synthesisers"):
        page.get_by_role("link", name=label, exact=True).click()
        expect(page.locator("[aria-current]", has_text=label)).to_be_visible()
        check_accessible(page)
        assert page.locator(".plot[data-state=drawn]").count() == page.locator(".plot").count() > 0
        assert not overflow(page) + lost_on_paper(page)
    page.get_by_role("button", name="Run and compare them all").click()
    expect(page.get_by_text("6 still to finish")).to_be_visible()
