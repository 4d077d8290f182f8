import numpy as np
import pandas as pd
import pytest

from synthweb.engine.prepare.describe import describe
from synthweb.engine.prepare.execute import follow_recipe
from synthweb.engine.prepare.recipe import Recipe
from synthweb.engine.read import frame_from_table, table_from_frame
from tests.support.tables import read, spelled, table_of

SCORES = read("""\
id,subject,grade,score,homeless
001,Math,4,410,N
001,Reading,4,420,N
002,Math,4,380,Y
003,Math,5,455,N
003,Reading,5,,N
""")
PEOPLE = read("id,gender\n001,F\n003,M\n009,F\n")
SHARED_CODES = read("district,school,score\n01,050,1\n01,060,2\n02,050,3\n02,060,4\n")


def follow(*steps, main=SCORES, **others):
    """The kernel's cells, and the report of the last step that was reached."""
    steps = [{"table": "main", **step} for step in steps]
    recipe = Recipe.model_validate({"tables": ["main", *others], "steps": steps})
    assert all(describe(step) for step in recipe.steps)
    kernel, report = follow_recipe(recipe, {"main": main, **others})
    return spelled(kernel), report.steps[-1], report


def where(column, *values, **settings):
    return {"kind": "filter", "column": column, "values": values, **settings}


def join(other, keys, other_keys=None, **settings):
    ends = {"keys": keys, "other_keys": other_keys or keys}
    return {"kind": "join", "other": other, **ends, **settings}


WIDEN = {"kind": "widen", "keys": ["id"], "names_from": "subject"}


def test_a_value_taken_from_another_subject_s_row_is_reported():
    main = read("id,subject,score,absent\n1,Math,,Ill\n1,Reading,4,\n2,Math,5,\n2,Reading,6,\n")
    cells, step, _ = follow(WIDEN, main=main)
    assert cells["absent"] == ["Ill", None]
    assert "taken from the others: “absent”" in step.warnings[0]


def test_one_grade_with_a_column_for_each_subject():
    cells, step, report = follow(where("grade", "4"), WIDEN)
    assert cells == {
        "id": ["001", "002"],
        "grade": ["4", "4"],
        "score_Math": ["410", "380"],
        "score_Reading": ["420", None],
        "homeless": ["N", "Y"],
    }
    assert [(each.rows_in, each.rows_out) for each in report.steps] == [(5, 3), (3, 2)]
    assert (step.unmatched, step.duplicate_keys) == (1, 0)


@pytest.mark.parametrize(
    ("step", "scores"),
    [
        (where("score", at_least="410", at_most="420"), ["410", "420"]),
        (where("score", ""), [None]),
        (where("subject", "Math", drop=True), ["420", None]),
        (where("GRADE", "05"), ["455", None]),
        (where("subject", "reading"), ["420", None]),
    ],
)
def test_filters(step, scores):
    assert follow(step)[0]["score"] == scores


def test_a_join_counts_what_is_unmatched_and_keeps_it_unless_told():
    cells, step, _ = follow(join("people", ["id"]), people=PEOPLE)
    assert cells["gender"] == ["F", "F", None, "M", "M"]
    assert (step.rows_out, step.unmatched, step.duplicate_keys) == (5, 1, 0)
    _, step, _ = follow(join("people", ["id"], unmatched="drop"), people=PEOPLE)
    assert (step.rows_out, step.unmatched) == (4, 1)


def test_ids_match_after_a_spreadsheet_dropped_their_zeros():
    cells, step, _ = follow(join("people", ["id"]), people=read("id,gender\n1,F\n2,M\n3,M\n"))
    assert cells["gender"] == ["F", "F", "M", "M", "M"]
    assert "leading zeros" in step.notes[0]


def test_codes_match_after_a_tool_wrote_them_as_fractions():
    main = read("id\n1\n2\nA\n", columns={"id": {"type": "category"}})
    other = read("id,b\n1.0,x\n2.0,y\n", columns={"id": {"type": "category"}})
    cells, _, _ = follow(join("other", ["id"]), main=main, other=other)
    assert cells["b"] == ["x", "y", None]


def test_empty_keys_match_nothing():
    main, other = table_of(id=["A", ""], x=[1, 2]), table_of(id=["A", ""], y=[3, 4])
    assert follow(join("other", ["id"]), main=main, other=other)[0]["y"] == ["3", None]


def test_a_join_through_a_crosswalk():
    tables = {
        "walk": read("old,new\n001,A\n001,A\n002,B\n"),
        "lunch": read("ssid,lunch\nB,Free\nA,Paid\n"),
    }
    crosswalk = {"table": "walk", "ours": ["old"], "theirs": ["new"]}
    cells, step, _ = follow(join("lunch", ["id"], ["ssid"], crosswalk=crosswalk), **tables)
    assert cells["lunch"] == ["Paid", "Paid", "Free", None, None]
    assert step.unmatched == 2


def test_a_column_that_differs_between_tables_is_not_overwritten():
    cells, step, _ = follow(join("new", ["id"]), new=read("id,grade\n001,4\n002,5\n003,5\n"))
    assert (cells["grade"][2], cells["grade_new"][2]) == ("4", "5")
    assert "differs between the tables in 1 row" in step.warnings[0]


def test_schools_that_share_a_code_stay_apart():
    schools = read("district,school,title\n02,050,Y\n01,050,N\n01,060,N\n02,060,N\n")
    both = join("schools", ["district", "school"])
    assert follow(both, main=SHARED_CODES, schools=schools)[0]["title"] == ["N", "N", "Y", "N"]
    for step in (join("schools", ["school"]), {"kind": "deduplicate", "keys": ["school"]}):
        assert "Add “district”" in follow(step, main=SHARED_CODES, schools=schools)[1].problem


@pytest.mark.parametrize(
    ("step", "problem"),
    [
        (join("twice", ["id"]), "would multiply rows"),
        (join("people", ["subject"], ["gender"]), "more than one row|No row matches"),
        (WIDEN | {"keys": ["grade"]}, "two or more rows"),
        (WIDEN | {"names_from": "score"}, "would be lost"),
        (where("grade", "9"), "No row would be left"),
        (where("year", "2024"), "no column “year”"),
        (where("subject", at_least="3"), "holds no numbers"),
        ({"kind": "stack", "others": ["main"]}, "on itself"),
        ({"kind": "stack", "others": ["gone"]}, "no table “gone”"),
        ({"kind": "rename", "column": "grade", "to": "score"}, "already has"),
        ({"kind": "remove", "columns": SCORES.names}, "No column would be left"),
        ({"kind": "coarsen", "column": "score"}, "Say how"),
    ],
)
def test_a_step_that_would_multiply_or_lose_rows_is_refused_and_ends_the_recipe(step, problem):
    twice = read("id,gender\n001,F\n001,M\n")
    cells, refused, report = follow(step, where("grade", "4"), people=PEOPLE, twice=twice)
    assert any(words in refused.problem for words in problem.split("|"))
    assert (len(report.steps), report.refused) == (1, True)
    assert cells == spelled(SCORES)


def test_years_stack_although_their_files_differ():
    first = read("ID,School Code,score,ell\nA,007,410,Y\nB,012,N,N\n")
    second = read("id,school_code,score\nC,7,388.5\n")
    stack = {"kind": "stack", "others": ["next"], "column": "year", "labels": ["2023", "2024"]}
    cells, step, _ = follow(stack, main=first, next=second)
    assert cells == {
        "ID": ["A", "B", "C"],
        "School Code": ["007", "012", "007"],
        "score": ["410", "N", "388.5"],
        "ell": ["Y", "N", None],
        "year": ["2023", "2023", "2024"],
    }
    assert "“ell”" in step.warnings[0]


def test_dates_in_two_spellings_stack_as_dates():
    first, second = table_of(born=["2011-01-31"]), table_of(born=["02/28/2012"])
    cells, _, _ = follow({"kind": "stack", "others": ["next"]}, main=first, next=second)
    assert cells["born"] == ["2011-01-31", "2012-02-28"]


@pytest.mark.parametrize(
    ("keep", "scores"),
    [
        ("first", ["410", "380", "455"]),
        ("last", ["420", "380", None]),
        ("highest", ["420", "380", "455"]),
        ("lowest", ["410", "380", "455"]),
    ],
)
def test_dropping_duplicates(keep, scores):
    cells, step, _ = follow({"kind": "deduplicate", "keys": ["id"], "keep": keep, "by": "score"})
    assert (cells["score"], step.duplicate_keys) == (scores, 2)
    assert "differed from the row that was kept" in step.warnings[0]


def test_people_whose_key_is_a_code_for_unknown_are_not_duplicates():
    main = read("id,b\n-9,x\n-9,y\n1,z\n1,z\n", columns={"id": {"codes": ["-9"]}})
    cells, _, _ = follow({"kind": "deduplicate", "keys": ["id"]}, main=main)
    assert cells["b"] == ["x", "y", "z"]


def test_exact_copies_are_dropped_without_a_warning():
    cells, step, _ = follow({"kind": "deduplicate"}, main=read("a,b\n1,x\n1,x\n1,\n1,\n"))
    assert (cells["b"], step.warnings) == (["x", None], ())


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ({"kind": "recode", "changes": {"380": "", "": "400"}}, ["410", "420", None, "455", "400"]),
        ({"kind": "coarsen", "round_to": 10}, ["410", "420", "380", "460", None]),
        ({"kind": "coarsen", "lowest": 400, "highest": 450}, ["410", "420", "400", "450", None]),
        (
            {"kind": "coarsen", "cuts": [420, 400]},
            ["400 to under 420", "420 or more", "under 400", "420 or more", None],
        ),
    ],
)
def test_recoding_and_coarsening_a_copy(step, expected):
    cells, _, _ = follow(step | {"column": "score", "into": "new"})
    assert (cells["new"], cells["score"]) == (expected, spelled(SCORES)["score"])


@pytest.mark.parametrize(("period", "expected"), [("month", "2011-03"), ("year", "2011")])
def test_dates_are_cut_to_a_period(period, expected):
    step = {"kind": "coarsen", "column": "born", "period": period}
    cells, _, _ = follow(step, main=table_of(born=["03/31/2011", ""], x=[1, 2]))
    assert cells["born"] == [expected, None]


@pytest.mark.parametrize(
    ("steps", "chosen_by"),
    [
        ([where("grade", "4"), where("subject", "Math")], ()),
        ([where("homeless", "Y")], ("homeless",)),
        ([where("score", at_most="400")], ("score",)),
        (
            [
                {"kind": "rename", "column": "homeless", "to": "grade_type"},
                where("grade_type", "Y"),
            ],
            ("grade_type",),
        ),
        ([join("people", ["id"]), where("year", "2024")], ("year",)),
        ([join("people", ["id"], unmatched="drop")], ("people",)),
        ([join("people", ["id"])], ()),
    ],
)
def test_a_sensitive_selection_is_recorded(steps, chosen_by):
    people = read("id,year\n001,2024\n003,2024\n")
    assert follow(*steps, people=people)[2].chosen_by == chosen_by


def test_a_step_can_be_edited_with_the_choices_that_it_had():
    steps = [{"table": "main", **step} for step in (where("grade", "4"), WIDEN)]
    recipe = Recipe.model_validate({"tables": ["main"], "steps": steps})
    _, report = follow_recipe(recipe, {"main": SCORES})
    first, last = (report.tables_before(position, recipe)["main"] for position in (0, 2))
    assert {column.name: column.values for column in first.columns}["grade"] == {"4": 3, "5": 2}
    assert "score_Math" in [column.name for column in last.columns]


@pytest.mark.parametrize("seed", range(8))
def test_a_recipe_gives_what_pandas_gives(seed):
    rng = np.random.default_rng(seed)
    long = pd.DataFrame(
        {
            "id": [f"S{number}" for number in rng.integers(0, 80, 300)],
            "subject": rng.choice(["a", "b", "c"], 300),
            "score": rng.permutation(300) + 400.5,
        }
    )
    people = pd.DataFrame({"id": [f"S{n}" for n in rng.permutation(90)[:60]], "age": range(20, 80)})
    steps = [
        {"kind": "deduplicate", "keys": ["id", "subject"], "keep": "highest", "by": "score"},
        WIDEN,
        join("people", ["id"]),
    ]
    steps = [{"table": "long", **step} for step in steps]
    recipe = Recipe.model_validate({"tables": ["long", "people"], "steps": steps})
    tables = {"long": table_from_frame(long), "people": table_from_frame(people)}
    found = frame_from_table(follow_recipe(recipe, tables)[0]).set_index("id").sort_index()
    wide = long.pivot_table("score", "id", "subject", "max").add_prefix("score_")
    expected = wide.join(people.set_index("id"))
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_names=False)
