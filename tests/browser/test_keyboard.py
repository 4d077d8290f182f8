"""The steward's path with no mouse."""

from django.urls import reverse
from playwright.sync_api import expect

from jobs.models import Release

MOST_TABS = 120
FOCUS_SHOWS = """(node) => {
  const { x, y, width, height } = node.getBoundingClientRect();
  const onTop = document.elementFromPoint(x + width / 2, y + height / 2);
  return getComputedStyle(node).outlineStyle !== "none" && node.contains(onTop);
}"""


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(MOST_TABS):
        page.keyboard.press("Tab")
        if target.evaluate("(node) => node === document.activeElement"):
            assert target.evaluate(FOCUS_SHOWS)
            return
    raise AssertionError(f"Tab never reached {target}")


def enter(page, role, name):
    tab_to(page, page.get_by_role(role, name=name, exact=True))
    page.keyboard.press("Enter")


def test_the_first_key_skips_the_menu(page_for, steward, dataset):
    page = page_for(steward)
    page.goto(dataset.get_absolute_url())

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")

    expect(page.locator("main :focus")).to_have_count(1)


def test_from_the_profile_to_the_download(page_for, steward, dataset, run_jobs):
    page = page_for(steward)
    page.goto(reverse("dataset", args=[dataset.pk]))
    enter(page, "link", "Configure a run")
    # It is below the fold, where the bar of buttons could cover it.
    tab_to(page, page.get_by_label("Role of gifted"))
    page.keyboard.type("Dr")
    tab_to(page, page.get_by_label("Imputations", exact=True))
    page.keyboard.type("1")
    enter(page, "button", "Start the run")
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_jobs()

    enter(page, "link", "Approve or reject")
    expect(page.locator("#decide")).to_be_visible()
    for reason in page.locator("#decide textarea").all():
        tab_to(page, reason)
        page.keyboard.type("Simulated students.")
    enter(page, "button", "Approve the release")
    with page.expect_download():
        enter(page, "link", "Download the package")

    spec = Release.objects.get().review.run.spec
    assert (spec.imputations, spec.column("gifted").role) == (1, "drop")
