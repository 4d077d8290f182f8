from django.urls import reverse
from playwright.sync_api import expect

from tests.support.browser import check_accessible, lost_on_paper, overflow, settle


def test_heat_maps_and_the_drill_down_draw_and_are_accessible(finished_run, steward, page_for):
    page = page_for(steward)
    for kind, label in (("utility", "Relationships"), ("risk", "At-risk records")):
        page.goto(reverse(kind, args=[finished_run.pk]))
        page.get_by_role("link", name=label, exact=True).click()
        expect(page.locator(".pills [aria-current]")).to_have_text(label)
        check_accessible(page)
        assert page.locator(".plot[data-state=drawn]").count() == page.locator(".plot").count() > 0
        assert not overflow(page) + lost_on_paper(page)


def test_a_menu_redraws_the_charts_and_puts_no_value_in_the_address(
    finished_run, steward, page_for
):
    page = page_for(steward)
    page.goto(reverse("utility", args=[finished_run.pk]) + "?section=distributions")
    page.get_by_label("Column, worst first").focus()
    page.get_by_label("Column, worst first").select_option(label="math_score")
    expect(page.locator("figcaption strong")).to_have_text(["“math_score”"])
    expect(page.locator("#menu-column [selected]")).to_have_text("math_score")
    expect(page.get_by_label("Column, worst first")).to_be_focused()
    settle(page)
    page.get_by_label("Broken down by").select_option(label="gender")
    expect(page.locator("figcaption strong").first).to_contain_text("where “gender” is")
    settle(page)
    assert page.locator(".plot .scatterlayer .trace").count() == 4
    assert "gender" not in page.url
