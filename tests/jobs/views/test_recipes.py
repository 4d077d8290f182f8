import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from jobs.actions.recipes import build_dataset
from jobs.forms.configure.defaults import default_spec
from jobs.models import Dataset
from synthweb.engine.prepare.recipe import Recipe
from tests.support.factories import make_dataset, make_project
from tests.support.pages import form_data, parse, text_of
from tests.support.tables import spelled

TABLES = {
    "scores": b"id,year,subject,score,homeless,born\n"
    b"A,2023,Math,410,N,2011-01-31\nA,2023,Reading,420,N,2011-01-31\nB,2023,Math,,Y,2011-03-02\n",
    "next": b"id,year,subject,score,homeless\nC,2024,Math,450,N\nC,2024,Reading,460,N\n",
    "walk": b"old,new\nA,1\nB,2\n",
    "lunch": b"ssid,lunch\n1,Free\n2,Paid\n",
}
FORM = "form:has(#step-fields)"
ON_SCORES = {"table": "scores"}
# What a steward posts for each kind of step, and a column of the result.
STEPS = {
    "values": ("filter", {"column": "score", "values": ["410", "(empty)"]}, "id", ["A", "B"]),
    "bounds": ("filter", {"column": "born", "at_most": "2011-02-01", "drop": "drop"}, "id", ["B"]),
    "stack": (
        "stack",
        {"others": ["next"], "column": "from"},
        "from",
        ["scores"] * 3 + ["next"] * 2,
    ),
    "join": (
        "join",
        {"other": "lunch", "through": "walk", "keys-0": "id", "ours-0": "old"}
        | {"theirs-0": "new", "other_keys-0": "ssid"},
        "lunch",
        ["Free", "Free", "Paid"],
    ),
    "widen": ("widen", {"keys": ["id"], "names_from": "subject"}, "score_Reading", ["420", None]),
    "deduplicate": (
        "deduplicate",
        {"keys": ["id"], "keep": "highest", "by": "score"},
        "score",
        ["420", None],
    ),
    "recode": (
        "recode",
        {"column": "homeless", "new0-column4": "(empty)", "new1-column4": "Yes"},
        "homeless",
        [None, None, "Yes"],
    ),
    "bands": (
        "coarsen",
        {"column": "score", "cuts": "415", "into": "band"},
        "band",
        ["under 415", "415 or more", None],
    ),
    "period": ("coarsen", {"column": "born", "period": "year"}, "born", ["2011"] * 3),
    "rename": ("rename", {"column": "id", "to": "ssid"}, "ssid", ["A", "A", "B"]),
    "remove": ("remove", {"columns": ["year", "born"]}, "born", None),
}


class Builder:
    def __init__(self, client, run_jobs, dataset):
        self.client, self.run_jobs, self.pk = client, run_jobs, dataset.pk
        run_jobs()

    @property
    def dataset(self):
        return Dataset.objects.get(pk=self.pk)

    @property
    def cells(self):
        return spelled(self.dataset.load_kernel())

    @property
    def page(self):
        return text_of(self.client.get(reverse("recipe", args=[self.pk])))

    def post(self, view, *arguments, **data):
        data = {"version": self.dataset.job_id} | data
        response = self.client.post(reverse(view, args=[self.pk, *arguments]), data)
        self.run_jobs()
        return response

    def fill(self, view, argument, **changes):
        drawn = form_data(self.client.get(reverse(view, args=[self.pk, argument])), FORM)
        return self.post(view, argument, **drawn | changes)

    def add(self, kind, **settings):
        assert self.fill("step_add", kind, **settings).status_code == 302


@pytest.fixture
def tables(project, steward):
    return {name: make_dataset(project, steward, csv, name=name) for name, csv in TABLES.items()}


@pytest.fixture
def client(client_for, steward):
    return client_for(steward)


@pytest.fixture
def builder(client, run_jobs, steward, tables):
    recipe, sources = Recipe(tables=tuple(tables)), list(tables.values())
    dataset = build_dataset(actor=steward, name="Kernel", recipe=recipe, sources=sources)
    return Builder(client, run_jobs, dataset)


@pytest.mark.parametrize(("kind", "settings", "column", "expected"), STEPS.values(), ids=STEPS)
def test_a_step_is_added_and_reopens_as_it_was(builder, kind, settings, column, expected):
    builder.add(kind, **settings)
    assert builder.cells.get(column) == expected
    saved = builder.dataset.recipe
    assert builder.fill("step_edit", 1).status_code == 302
    assert builder.dataset.recipe == saved


def test_reshaping_proposes_the_id_and_the_subject(builder):
    builder.fill("step_add", "widen")
    (step,) = builder.dataset.recipe.steps
    assert (step.keys, step.names_from) == (("id",), "subject")


def test_choosing_a_column_offers_its_values(builder):
    response = builder.post("step_add", "filter", redraw=1, column="subject", **ON_SCORES)
    assert "Math (2) Reading (1)" in text_of(response)
    assert not parse(response).select(".errorlist")


@pytest.mark.parametrize("kind", ["filter", "stack", "join", "recode", "remove"])
def test_an_unfinished_step_is_explained_and_not_saved(builder, kind):
    assert parse(builder.fill("step_add", kind)).select(".errorlist")
    assert builder.dataset.recipe.steps == ()


def test_a_refused_step_holds_the_dataset_until_a_step_before_it_mends_it(builder):
    join = {"other": "scores", "keys-0": "old", "other_keys-0": "id"}
    builder.add("join", table="walk", **join)
    assert "joining would multiply rows" in builder.page
    assert builder.dataset.status == "needs attention"
    builder.add("deduplicate", keys=["id"])
    assert [step.kind for step in builder.dataset.recipe.steps] == ["deduplicate", "join"]
    assert builder.dataset.is_ready
    assert "keeping the first in scores" in builder.page

    builder.post("step_raise", 2)
    assert not builder.dataset.is_ready
    builder.post("step_remove", 1)
    assert builder.cells["id"] == ["A", "B"]


def test_a_change_from_an_old_page_is_refused(builder):
    seen = builder.dataset.job_id
    builder.add("remove", columns=["born"])
    assert builder.post("step_remove", 1, version=seen).status_code == 409
    assert len(builder.dataset.recipe.steps) == 1


def test_a_sensitive_filter_merges_small_schools_even_in_what_is_built_next(builder, steward):
    builder.add("filter", column="subject", values=["Math"])
    assert not default_spec(builder.dataset).merge_small_groups
    builder.add("filter", column="homeless", values=["Y"])
    assert "small schools are merged by default" in builder.page
    recipe, sources = Recipe(tables=("first",)), [builder.dataset]
    further = build_dataset(actor=steward, name="Further", recipe=recipe, sources=sources)
    further = Builder(builder.client, builder.run_jobs, further).dataset
    assert default_spec(further).merge_small_groups
    assert further.population == builder.dataset.population
    assert builder.post("recipe_rebuild", table=further.pk).status_code == 409


def test_a_downloaded_recipe_is_replayed_on_next_year_s_file(builder, client, project, tables):
    builder.add("widen", keys=["id"], names_from="subject")
    file = client.get(reverse("recipe_download", args=[builder.pk])).content
    url = reverse("recipe_replay_file", args=[project.pk])
    page = client.post(url, {"file": SimpleUploadedFile("recipe.json", file)})
    choices = {f"table{position}": tables["next"].pk for position in range(len(tables))}
    client.post(url, form_data(page, "form:has([name=recipe])") | choices | {"name": "Next year"})
    replayed = Builder(client, builder.run_jobs, Dataset.objects.get(name="Next year"))
    assert replayed.cells["score_Reading"] == ["460"]

    refusal = client.post(url, {"file": SimpleUploadedFile("scores.csv", TABLES["scores"])})
    assert "That is not a recipe" in text_of(refusal)


def test_another_project_s_table_cannot_be_used(builder, client, project, steward):
    elsewhere = make_dataset(make_project(), steward, TABLES["next"])
    assert builder.post("recipe_rebuild", table=elsewhere.pk).status_code == 409
    client.post(reverse("recipe_new", args=[project.pk]), {"name": "X", "first": elsewhere.pk})
    assert not Dataset.objects.filter(name="X").exists()
