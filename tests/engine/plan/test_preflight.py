import pytest

from synthweb.engine.plan.preflight import preflight
from synthweb.engine.profile import profile_table
from synthweb.engine.spec import parse_spec
from tests.support.tables import table_of

TABLE = table_of(
    district=["01"] * 60 + ["02"] * 40,
    school=["050"] * 57 + ["060"] * 3 + ["050"] * 36 + ["060"] * 4,
    email=[f"person{number}@example.org" for number in range(100)],
    race=["Rare"] * 2 + ["White", "Black"] * 49,
    nothing=[""] * 100,
    score=range(400, 500, 1),
    math=[400 + number % 30 for number in range(100)],
)
PROFILE = profile_table(TABLE)


def no_kernel():
    raise AssertionError("The profile should be enough.")


def cautions(profile=PROFILE, load_kernel=no_kernel, **settings):
    spec = parse_spec({"groups": ["district", "school"], **settings})
    return {caution.title: caution for caution in preflight(spec, profile, load_kernel)}


def test_the_profile_alone_tells_what_will_be_lost():
    found = cautions()
    assert found["Rare levels"].cases == ("race: 1 level (Rare), 2 rows",)
    assert found["Tiny groups"].text.startswith("2 of the 4 in “school” have fewer than 10 rows, 7")
    assert found["Empty columns"].cases == ("nothing",)
    assert "email: Holds email addresses." in found["Identifying columns are dropped"].cases


def test_it_follows_the_spec():
    assert not {"Rare levels", "Tiny groups"} & set(cautions(minimum_size=2))
    assert "Tiny groups" not in cautions(load_kernel=lambda: TABLE, groups=["district"])
    assert "Groups are not marked" in cautions(groups=[])
    assert "Rare levels" not in cautions(columns={"race": {"role": "drop"}})


def test_a_kept_column_that_singles_people_out():
    found = cautions(load_kernel=lambda: TABLE, columns={"race": {"role": "keep"}})
    assert found["Kept columns would identify people"].text.startswith("In 9 rows (9%)")


def test_an_identifier_that_is_not_dropped():
    found = cautions(columns={"email": {"role": "synthesise"}})
    assert found["Identifying columns are not dropped"].tone == "warn"


@pytest.mark.parametrize("merged", [False, True])
def test_sizes_after_a_sensitive_filter(merged):
    profile = PROFILE.model_copy(update={"chosen_by": ("homeless",)})
    found = cautions(profile, merge_small_groups=merged)
    assert ("Group sizes are confidential" in found) != merged
