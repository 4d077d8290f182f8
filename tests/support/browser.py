"""What every page must be: accessible, usable when zoomed, and whole on paper."""

from axe_playwright_python.base import AXE_SCRIPT

WINDOW = {"width": 1280, "height": 800}
# A4 within its margins.
PAPER = {"width": 718, "height": 1047}
WCAG_21_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]
CUT_OFF = """(nodes) => nodes
  .filter((node) => ["auto", "scroll"].includes(getComputedStyle(node).overflowX))
  .filter((node) => node.checkVisibility() && !node.matches("textarea, select"))
  .filter((node) => node.scrollWidth > node.clientWidth + 1 || node.scrollHeight > node.clientHeight + 1)
  .map((node) => node.cloneNode().outerHTML)"""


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


def overflow(page):
    """What sticks out sideways at 200% zoom, which halves the window. Tables scroll in place."""
    page.set_viewport_size({side: pixels // 2 for side, pixels in WINDOW.items()})
    extra = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    page.set_viewport_size(WINDOW)
    return [f"At 200% zoom the page is {extra} pixels too wide."] * (extra > 0)


def lost_on_paper(page):
    """Paper has no use for the menus, and cannot scroll."""
    page.emulate_media(media="print")
    page.set_viewport_size(PAPER)
    cut = page.locator("main *").evaluate_all(CUT_OFF)
    menus = page.locator(".sidebar:visible, .tabs:visible").count()
    page.emulate_media(media="screen")
    page.set_viewport_size(WINDOW)
    return [f"On paper this is cut off: {html}" for html in cut] + ["Menus print."] * bool(menus)
