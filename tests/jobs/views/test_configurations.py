import tomllib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from jobs.actions.recipes import build_dataset, change_recipe
from jobs.forms.configure.defaults import default_spec
from jobs.forms.configure.form import ADVANCED
from jobs.models import Configuration, Dataset, Run
from synthweb.engine.plan.roles import resolve_roles
from synthweb.engine.prepare.recipe import Recipe, Remove
from synthweb.engine.spec import Role, parse_spec
from tests.support.evidence import pupils
from tests.support.factories import make_configuration, make_dataset, small_spec
from tests.support.pages import form_data, parse, text_of


class Configuring:
    """A steward on the configure page."""

    def __init__(self, client, dataset, url=None):
        self.client, self.dataset = client, dataset
        self.url = url or reverse("configure", args=[dataset.pk])
        self.data = form_data(client.get(self.url), "#configure")

    def role(self, column, role):
        self.data[f"columns-role_{self.dataset.profile.names.index(column)}"] = role

    def draw(self, prefix):
        return form_data(self.client.post(self.url, self.data | {"draw": prefix}), "div")

    def open(self, prefix):
        drawn = self.draw(prefix)
        self.data |= drawn | {"sections": self.data["sections"] + drawn["sections"]}

    def press(self, action, **fields):
        return self.client.post(self.url, self.data | fields | {"action": action})

    def save(self, **fields):
        response = self.press("save", **fields)
        assert response.status_code == 302, parse(response).select_one("#problems").text
        return Configuration.objects.latest("saved_at").spec


@pytest.fixture
def page(client_for, steward, dataset):
    return Configuring(client_for(steward), dataset)


def test_the_untouched_page_runs_five_by_four_with_the_proposed_roles(page):
    response = page.press("run")

    run = Run.objects.get()
    assert response.url == run.get_absolute_url()
    assert (run.spec.id, run.spec.groups) == ("student_id", ("district", "school"))
    assert (run.spec.file_counts, run.spec.minimum_size, run.spec.columns) == ((5, 4), 10, {})


@pytest.mark.parametrize("section", ADVANCED, ids=lambda section: section.prefix)
def test_opening_an_advanced_section_changes_nothing(page, dataset, section):
    page.open(section.prefix)

    assert page.save() == default_spec(dataset)


def test_a_proposed_weight_is_shown_and_only_a_departure_is_a_change(client_for, project, steward):
    frame = pupils(1, 200).assign(survey_weight=lambda rows: 1 + rows.maths / 7)
    page = Configuring(
        client_for(steward), make_dataset(project, steward, frame.to_csv(index=False).encode())
    )

    assert page.data["survey-weight"] == ["survey_weight"]
    assert not parse(page.press("check")).select("summary .badge")
    assert parse(page.press("check", **{"survey-weight": ""})).select("#survey summary .badge")


def test_roles_reach_the_spec(page, dataset):
    page.role("gender", "keep")
    page.role("race", "drop")
    page.role("student_id", "drop")
    page.role("district", "drop")

    spec = page.save()

    roles = resolve_roles(spec, dataset.profile)
    assert (spec.id, spec.groups) == (None, ("school",))
    assert roles["gender"] is Role.KEEP
    assert roles["race"] is roles["student_id"] is roles["district"] is Role.DROP


def test_every_problem_is_shown_at_once_and_nothing_runs(page):
    page.role("student_id", "keep")
    response = page.press(
        "run", **{"files-imputations": 50, "files-syntheses": 50, "risk-small_stratum": 1}
    )

    problems = parse(response).select_one("#problems")
    assert "“student_id” identifies people" in problems.text
    assert "at most 200 files" in problems.text
    assert {link["href"] for link in problems.select("a")} == {"#columns", "#files", "#risk"}
    assert form_data(response, "#configure")["risk-small_stratum"] == ["1"]
    assert not Run.objects.exists()


def test_a_role_never_lands_on_the_column_that_has_taken_its_place(
    client_for, project, steward, dataset, run_jobs
):
    whole = Recipe(tables=("all",))
    built = build_dataset(actor=steward, name="Built", recipe=whole, sources=[dataset])
    run_jobs()
    built = Dataset.objects.get(pk=built.pk)
    page = Configuring(client_for(steward), built)
    page.role("gender", "keep")
    shorter = Recipe(tables=("all",), steps=[Remove(table="all", columns=["gender"])])
    version = str(built.job_id)
    change_recipe(actor=steward, dataset=built, version=version, recipe=shorter, sources=[dataset])
    run_jobs()

    assert "The dataset has changed" in text_of(page.press("save"))
    assert not Configuration.objects.exists()


def test_two_columns_cannot_both_be_the_school(page):
    page.role("race", "school")

    assert "Only one column can be “School (inner group)”" in text_of(page.press("run"))


def test_proposed_strata_follow_the_roles_until_they_are_changed(page):
    assert {"school", "race", "gender"} <= set(page.data["risk-strata"])
    page.role("race", "drop")

    assert "race" not in page.draw("risk")["risk-strata"]
    assert page.save().evidence.strata is None
    assert page.save(**{"risk-strata": ["school", "race"]}).evidence.strata == ("school",)


def test_a_configuration_that_cannot_run_can_be_saved_and_says_why(page):
    page.save(**{"files-minimum_size": 5000})

    response = page.client.get(Configuration.objects.get().get_absolute_url())
    assert "rows are too few to protect" in text_of(response)


def test_settings_of_unopened_sections_are_kept(client_for, steward, dataset):
    saved = make_configuration(dataset, small_spec(package={"title": "Grade 8"}, cycles=3))
    page = Configuring(client_for(steward), dataset, saved.get_absolute_url())

    spec = page.save(**{"files-syntheses": 3})

    assert spec == small_spec(package={"title": "Grade 8"}, cycles=3, syntheses=3)
    assert Configuration.objects.count() == 1


def test_a_clone_is_changed_apart_from_its_original(client_for, steward, dataset):
    original, client = make_configuration(dataset), client_for(steward)
    url = client.post(reverse("configuration_clone", args=[original.pk])).url

    assert Configuring(client, dataset, url).save(**{"files-syntheses": 7}).syntheses == 7
    original.refresh_from_db()
    assert original.spec == small_spec()


def test_changing_a_run_starts_from_its_own_spec(client_for, steward, finished_run):
    dataset = finished_run.dataset
    url = f"{reverse('configure', args=[dataset.pk])}?run={finished_run.pk}"

    assert Configuring(client_for(steward), dataset, url).save().file_counts == (2, 2)


def test_an_exported_spec_imports_as_the_same_spec(client_for, steward, dataset):
    rule = {"kind": "bounds", "column": 'odd "name".é', "min": 0}
    spec = small_spec(columns={"race": {"role": "drop"}}, rules=[rule], evidence={"strata": []})
    client, saved = client_for(steward), make_configuration(dataset, spec)

    toml = client.get(reverse("configuration_export", args=[saved.pk])).content
    file = SimpleUploadedFile("next year.toml", toml)
    client.post(reverse("configuration_import", args=[dataset.pk]), {"file": file})

    assert parse_spec(tomllib.loads(toml.decode())) == spec
    assert Configuration.objects.get(name="next year").spec == spec


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"imputations = ", "is not valid TOML"),
        (b"\xff\xfe\x00", "is not valid TOML"),
        (b"imputatons = 3", "imputatons: no such setting"),
    ],
)
def test_a_bad_spec_file_is_explained(client_for, steward, dataset, content, reason):
    url = reverse("configuration_import", args=[dataset.pk])
    response = client_for(steward).post(url, {"file": SimpleUploadedFile("spec.toml", content)})

    assert reason in text_of(response)
    assert not Configuration.objects.exists()


def test_a_spec_for_other_columns_names_them_and_can_be_put_right(client_for, steward, dataset):
    spec = small_spec(id="pupil", columns={"lunch": {"role": "drop"}}, evidence={"keys": ["age"]})
    url, client = make_configuration(dataset, spec).get_absolute_url(), client_for(steward)

    assert "The file has no column “lunch”" in text_of(client.get(url))
    assert Configuring(client, dataset, url).press("run").status_code == 302


def test_column_names_stay_text(client_for, steward, project):
    name = "<b x='1'>score</b>"
    csv = f"{name},other\n" + "".join(f"{n % 7},{n % 3}\n" for n in range(100))
    dataset = make_dataset(project, steward, csv.encode())

    response = client_for(steward).get(reverse("configure", args=[dataset.pk]))

    assert name in text_of(response)
    assert not parse(response).select("b")
