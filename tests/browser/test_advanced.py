from django.urls import reverse
from playwright.sync_api import expect

from jobs.forms.configure.advanced import DESIGN_SECTIONS
from jobs.models import Configuration
from tests.support.browser import check_accessible, overflow, settle


def test_a_methodologist_builds_a_design_from_menus(page_for, steward, dataset):
    page = page_for(steward)
    page.goto(reverse("configure", args=[dataset.pk]))
    for section in DESIGN_SECTIONS:
        page.locator(f"#{section.prefix} > summary").click()
        expect(page.locator(f"#{section.prefix} [name=sections]")).to_be_attached()

    def add(prefix, title):
        entries = page.locator(f"#{prefix} .entry")
        before = entries.count()
        page.locator(f"#{prefix}").get_by_role("button", name=f"Add: {title}").click()
        expect(entries).to_have_count(before + 1)
        settle(page)
        return entries.nth(before)

    def choose(entry, label, option):
        entry.get_by_label(label, exact=True).select_option(option)
        settle(page)

    model = add("models", "a column's model")
    choose(model, "Column", "suspensions")
    choose(model, "Method", "parametric")
    choose(model, "Family", "poisson")
    choose(model, "Predictors", "ticked")
    model.get_by_label("gender").check()
    skip = add("rules", "skip pattern")
    choose(skip, "Where", "special_education")
    skip.get_by_label("No", exact=True).check()
    choose(skip, "Then", "disability")
    allowed = add("rules", "allowed combinations")
    for name in ("gifted", "homeless"):
        allowed.get_by_label(name).check()
        settle(page)
    allowed.get_by_label("No and Yes").check()
    for name in ("race", "gender"):
        choose(add("sequence", "column"), "Draw next", name)
    page.get_by_role("button", name="Move up").click()
    expect(page.get_by_label("Draw next").first).to_have_value("gender")
    check_accessible(page)
    assert not overflow(page)

    page.get_by_role("button", name="Save").click()

    expect(page.get_by_text("The configuration is saved.")).to_be_visible()
    spec = Configuration.objects.get().spec
    suspensions = spec.column("suspensions")
    assert (suspensions.family, suspensions.predictors) == ("poisson", ("gender",))
    assert (spec.rules[0].is_in, spec.rules[1].allowed) == (("No",), (("No", "Yes"),))
    assert spec.visit_sequence == ("gender", "race")
