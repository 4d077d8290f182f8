"""What every page must be: accessible, usable when zoomed, and whole on paper."""

from axe_playwright_python.base import AXE_SCRIPT

WINDOW = {"width": 1280, "height": 800}
WCAG_21_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]


def settle(page):
    """Wait until the charts in view are drawn and no request is under way."""
    page.wait_for_load_state()
    page.locator(".htmx-request, .htmx-settling").first.wait_for(state="detached")
    for plot in page.locator(".plot:visible").all():
        plot.scroll_into_view_if_needed()
        plot.and_(page.locator("[data-state=drawn]")).wait_for()
    page.evaluate("scrollTo(0, 0)")


def violations(page):
    """What axe-core finds at WCAG 2.1 AA, a line each."""
    page.evaluate(AXE_SCRIPT)
    options = {"runOnly": WCAG_21_AA, "resultTypes": ["violations"]}
    found = page.evaluate("async (options) => (await axe.run(options)).violations", options)
    return [f"{rule['id']}: {node['html'][:200]}" for rule in found for node in rule["nodes"][:3]]


def check_accessible(page):
    settle(page)
    assert not violations(page)
