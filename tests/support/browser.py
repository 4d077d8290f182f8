"""Driving Chromium, and what every page must be: accessible, usable zoomed, whole on paper."""

import shutil

from axe_playwright_python.base import AXE_SCRIPT

WINDOW = {"width": 1280, "height": 800}
# A4 within its margins.
PAPER = {"width": 718, "height": 1047}
WCAG_21_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]
# Whatever hides some of its content, given the kinds of overflow that count as hiding.
CUT_OFF = """(kinds) => [...document.querySelectorAll("main *:not(.plot *)")]
  .filter((node) => kinds.includes(getComputedStyle(node).overflowX) && node.checkVisibility())
  .filter((node) => !node.matches("input, textarea, select, progress, svg, .visually-hidden"))
  .filter((node) => node.scrollWidth > node.clientWidth + 1
    || (node.scrollHeight > node.clientHeight + 1 && !node.matches(".plot")))
  .map((node) => node.cloneNode().outerHTML)"""
TOO_WIDE = "document.documentElement.scrollWidth - innerWidth"
CONTENT = "main :is(p, li, dd, td, span, select, .plot):not(nav *, .button *, .plot *)"
SHOWN = "(nodes) => nodes.map((node) => node.checkVisibility() && node.cloneNode().outerHTML)"
CONTROLS = ":is(a[href], button, summary, input, select, textarea):not(:disabled, .plot *)"
FOCUS_HIDDEN = """(nodes) => nodes
  .filter((node) => node.checkVisibility())
  .filter((node) => {
    node.focus({ focusVisible: true });
    const { x, y, width, height } = node.getClientRects()[0];
    const uncovered = [0.05, 0.5, 0.95]
      .map((share) => document.elementFromPoint(x + share * width, y + height / 2))
      .some((onTop) => !onTop || node.contains(onTop));
    const outlined = getComputedStyle(node).outlineStyle !== "none";
    return !(node === document.activeElement && node.tabIndex === 0 && outlined && uncovered);
  })
  .map((node) => node.cloneNode().outerHTML)"""
MOUSE_ONLY = """() => [...document.querySelectorAll("main *:not(.plot *)")]
  .filter((node) => getComputedStyle(node).cursor === "pointer" && node.checkVisibility())
  .filter((node) => !(node.closest("a[href], button, summary, input")?.tabIndex >= 0))
  .map((node) => node.cloneNode().outerHTML)"""


def find_chromium(playwright):
    # The headless shell has no window of its own to draw, which halves the time.
    names = (
        "chromium-headless-shell",
        "chromium",
        "chromium-browser",
        playwright.chromium.executable_path,
    )
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    found = find_chromium(playwright)
    return playwright.chromium.launch(executable_path=found, args=["--disable-gpu"])


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("main").get_by_role("link", name=name, exact=True).click()


def create_account(page, link):
    page.goto(link)
    page.get_by_label("Your name").fill("Dana Okafor")
    page.get_by_label("Email").fill("dana@example.org")
    for label in ("Password", "Password again"):
        page.get_by_label(label, exact=True).fill("a long walk by the river")
    press(page, "Create account")


def give_reasons(page):
    page.get_by_label("Reason for your decision").fill("The checks support this release.")
    # The seed is secret, so a check may fail by chance.
    for override in page.get_by_label("Reason for overriding").all():
        override.fill("The students are simulated.")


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


def faults_of(page):
    settle(page)
    return [*violations(page), *out_of_reach(page), *overflow(page), *lost_on_paper(page)]


def check_accessible(page):
    assert not faults_of(page)


def overflow(page):
    """What sticks out or is clipped at 200% zoom, which halves the window. Tables may scroll."""
    page.set_viewport_size({side: pixels // 2 for side, pixels in WINDOW.items()})
    faults = _beyond_the_edge(page, ["hidden"])
    page.set_viewport_size(WINDOW)
    return [f"At 200% zoom {fault}" for fault in faults]


def out_of_reach(page):
    """What a mouse can use and a keyboard cannot, and controls whose focus cannot be seen."""
    page.keyboard.press("Shift")
    unusable = [f"A keyboard cannot use {html}" for html in page.evaluate(MOUSE_ONLY)]
    unseen = page.locator(CONTROLS).evaluate_all(FOCUS_HIDDEN)
    return unusable + [f"Focus does not show on {html}" for html in unseen]


def lost_on_paper(page):
    """Paper cannot scroll, and must hold all that the screen does but the menus and buttons."""
    content = page.locator(CONTENT)
    on_screen = content.evaluate_all(SHOWN)
    page.emulate_media(media="print")
    page.set_viewport_size(PAPER)
    faults = _beyond_the_edge(page, ["auto", "scroll", "hidden"])
    both = zip(on_screen, content.evaluate_all(SHOWN), strict=False)
    faults += [f"this is missing: {html}" for html, printed in both if html and not printed]
    faults += ["the menus show."] * page.locator(".sidebar:visible, .tabs:visible").count()
    page.emulate_media(media="screen")
    page.set_viewport_size(WINDOW)
    return [f"On paper {fault}" for fault in faults]


def _beyond_the_edge(page, hiding):
    extra = page.evaluate(TOO_WIDE)
    cut = [f"this is cut off: {html}" for html in page.evaluate(CUT_OFF, hiding)]
    return cut + [f"the page is {extra} pixels too wide."] * (extra > 0)
