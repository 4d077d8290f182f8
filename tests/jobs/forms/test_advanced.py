import pytest
from django.urls import reverse

from jobs.forms.configure.advanced import DESIGN_SECTIONS
from jobs.models import Configuration
from synthweb.engine.spec import parse_spec
from tests.support.factories import make_configuration, make_dataset
from tests.support.pages import form_data, parse

SCORES = ["math_score", "reading_score", "science_score"]
EVERYTHING = {
    "id": "student_id",
    "groups": ["district", "school"],
    "design": "full",
    "rows": 500,
    "subsample": 0.333,
    "pseudonymous_groups": True,
    "merge_small_groups": True,
    "within": ["low_income", "gender"],
    "weight": "attendance_rate",
    "survey_strata": "title_i",
    "imputation_method": "cart",
    "cycles": 7,
    "leaf_size": 25,
    "visit_sequence": ["race", "gender"],
    "columns": {
        "race": {"missing": "synthesise", "merge_levels": {"Other": ["Asian", "Multiracial"]}},
        "gifted": {"predictors": []},
        "suspensions": {"method": "parametric", "family": "poisson", "predictors": ["gender"]},
        "math_score": {
            "imputation_method": "forest",
            "interactions": [["gender", "race"]],
            "polynomials": {"grade": 3},
            "round_to": 5,
        },
    },
    "selective": {
        "keys": ["race", "gender"],
        "k": 3,
        "rate": 0.07,
        "rates": {"gender": 0.15},
        "public_use": {
            "grade": {"round_to": 2, "merge_levels": {"Lower": ["4"]}},
            "homeless": {"role": "drop"},
        },
    },
    "rules": [
        {"kind": "skip", "when": "disability", "is_in": [""], "column": "gifted", "value": "No"},
        {"kind": "skip", "when": "math_score", "below": 300, "column": "science_score"},
        {"kind": "inequality", "smaller": "grade", "larger": "math_score", "strict": True},
        {"kind": "bounds", "column": "suspensions", "min": 0},
        {"kind": "sum", "total": "grade", "parts": SCORES},
        {"kind": "combinations", "columns": ["gifted", "gender"], "allowed": [["No", "Male"]]},
    ],
    "evidence": {"control": False, "holdout_share": 0.125, "delete_matches": True},
}


class Editing:
    """A steward with one section open."""

    def __init__(self, client, dataset, prefix, spec=None):
        spec = parse_spec(spec or {"id": "student_id", "groups": ["district", "school"]})
        self.url = reverse("configuration", args=[make_configuration(dataset, spec).pk])
        self.client, self.prefix, self.data = client, prefix, {}
        self.version = {"version": dataset.job_id}
        self.draw()

    def fill(self, **fields):
        for name, value in fields.items():
            self.data[f"{self.prefix}-{name.strip('_').replace('__', '-')}"] = value

    def draw(self, **fields):
        self.fill(**fields)
        response = self.client.post(self.url, self.data | self.version | {"draw": self.prefix})
        self.data, self.page = form_data(response, "div"), parse(response)

    def submit(self, action="save", **fields):
        self.fill(**fields)
        return self.client.post(self.url, self.data | self.version | {"action": action})

    def save(self, **fields):
        response = self.submit(**fields)
        assert response.status_code == 302, parse(response).select_one("#problems").text
        return Configuration.objects.latest("saved_at").spec

    def offered(self, name):
        return [box["value"] for box in self.page.select(f'[name="{self.prefix}-{name}"]')]


@pytest.fixture
def edit(client_for, steward, dataset):
    return lambda prefix, spec=None: Editing(client_for(steward), dataset, prefix, spec)


def test_every_setting_survives_being_shown_redrawn_and_saved(edit):
    for section in DESIGN_SECTIONS:
        editing = edit(section.prefix, EVERYTHING)
        editing.draw()
        assert editing.save() == parse_spec(EVERYTHING), section.title


def test_the_sections_can_build_every_setting_from_nothing(edit):
    posted = {"sections": [section.prefix for section in DESIGN_SECTIONS]}
    for section in DESIGN_SECTIONS:
        posted = edit(section.prefix, EVERYTHING).data | posted
    blank = edit("rules")
    blank.data = posted

    in_the_files_order = {"within": ["gender", "low_income"]}
    assert blank.save() == parse_spec(EVERYTHING | in_the_files_order)


def test_a_skip_rule_is_built_from_the_columns_own_values(edit):
    rules = edit("rules")
    rules.draw(change="add skip")
    assert not rules.page.select(".errorlist")
    rules.draw(_0__when="gender", _0__column="gifted")
    assert rules.offered("0-is_in") == ["Female", "Male", ""]

    (rule,) = rules.save(_0__is_in="Male", _0__value="No").rules

    assert (rule.when, rule.is_in, rule.column, rule.value) == ("gender", ("Male",), "gifted", "No")


def test_choosing_another_column_lets_go_of_the_old_ones_values(edit):
    rules = edit("rules", EVERYTHING)
    rules.draw(_0__when="gender")
    assert rules.data["rules-0-is_in"] == []
    assert rules.data["rules-0-value"] == ["No"]


def test_columns_can_be_reordered_and_removed(edit):
    sequence = edit("sequence", EVERYTHING | {"visit_sequence": ["race", "gender", "gifted"]})
    sequence.draw(change="raise 2")
    sequence.draw(change="remove 0")
    assert sequence.save().visit_sequence == ("gifted", "gender")


def test_removing_a_columns_model_leaves_its_other_settings(edit):
    columns = {"race": {"method": "cart", "missing": "impute"}, "gender": {"method": "forest"}}
    models = edit("models", {"columns": columns})
    models.draw(change="remove 0")
    models.draw(change="remove 0")
    assert models.save().columns == parse_spec({"columns": {"race": {"missing": "impute"}}}).columns


@pytest.mark.parametrize(
    ("column", "message"), [("", "Choose one."), ("race", "This is already listed above.")]
)
def test_an_unfinished_entry_is_pointed_out_and_nothing_is_lost(edit, column, message):
    sequence = edit("sequence", {"visit_sequence": ["race"]})
    sequence.draw(change="add column")

    page = parse(sequence.submit(_1__column=column))

    assert "finish or remove entry 2" in page.select_one("#problems").text
    first, second = page.select("#sequence .entry")
    assert first.select_one("option[selected]").text == "race"
    assert message in second.text


def test_a_design_without_a_valid_rule_is_refused_and_leads_to_its_section(edit):
    problems = parse(edit("design").submit("run", design="selective")).select_one("#problems")
    assert "Choose the keys" in problems.text
    assert problems.select_one("a")["href"] == "#selective"


def test_dates_are_typed_as_dates_and_names_stay_text(client_for, steward, project):
    name = "<script>born"
    rows = "".join(f"2010-03-{1 + row % 28:02},{row % 7}\n" for row in range(100))
    dataset = make_dataset(project, steward, csv=f"{name},n\n{rows}".encode())
    spec = {"columns": {name: {"role": "synthesise"}}}
    rules = Editing(client_for(steward), dataset, "rules", spec)
    rules.draw(change="add bounds")
    rules.draw(_0__column=name)

    assert not rules.page.select("script")
    assert rules.save(_0__min="1970-02-01").rules[0].min == 31


@pytest.mark.parametrize("kinds", [["nonsense"], ["column"] * 1_001])
def test_a_forged_list_is_refused(edit, kinds):
    response = edit("sequence").submit(kinds=kinds)
    assert "at most 1,000 known entries" in response.content.decode()
