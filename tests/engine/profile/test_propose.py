import random

import pytest

from synthweb.engine.profile import profile_table
from synthweb.engine.spec import Role
from tests.support.factories import sample_csv
from tests.support.tables import read, table_of

ROWS = 300
rng = random.Random(4)
GIVEN = ["Maria", "James", "Aaliyah", "Wei", "Noah", "Fatima", "Olivia", "Diego", "Emma", "Kofi"]
SYLLABLES = ["ka", "lo", "mi", "ran", "tes", "vo", "du", "bel", "or", "shi"]
TOPICS = [
    "moved",
    "away",
    "after",
    "his",
    "mother",
    "lost",
    "her",
    "job",
    "and",
    "needs",
    "help",
    "with",
    "reading",
    "at",
    "home",
]


def each(make):
    return [make() for _ in range(ROWS)]


def among(*values):
    return rng.choices(values, k=ROWS)


def surname():
    return "".join(rng.choices(SYLLABLES, k=3)).title()


def digits(count):
    return "".join(rng.choices("0123456789", k=count))


def profile_of(name, values):
    table = table_of(**{name: values, "math": each(lambda: rng.randrange(300, 400))})
    return profile_table(table).column(name)


IDENTIFIERS = {
    "first_name": among(*GIVEN),
    "LName": each(surname),
    "StudentName": each(lambda: f"{surname()}, {surname()}"),
    "name": each(surname),
    "guardian": each(lambda: f"{surname()} {surname()}"),
    "teacher_name": among(*(f"Ms {surname()}" for _ in range(8))),
    "case_manager": among("Hiro Kim", "Imani Novak", "Tuan Tran"),
    "math_teacher_name": among("Okafor", "Petrov", "Tran"),
    "StuFirst": each(surname),
    "entered_by": among("jsmith", "kdoe"),
    "v1": each(lambda: f"{rng.choice(GIVEN)} {surname()}"),
    "v2": each(lambda: f"{surname()}@example.org"),
    "v3": each(lambda: f"{digits(3)}-{digits(2)}-{digits(4)}"),
    "v4": each(lambda: f"({digits(3)}) {digits(3)}-{digits(4)}"),
    "v5": among(*(f"{number} {surname()} Street" for number in range(1, 90))),
    "v6": each(lambda: " ".join(rng.sample(TOPICS, 7))),
    "v7": each(lambda: f"{rng.getrandbits(64):016x}"),
    "SSN": each(lambda: f"4{digits(8)}"),
    "home_phone": among(*(f"555{digits(7)}" for _ in range(100))),
    "comments": [" ".join(rng.sample(TOPICS, 3)) if row % 20 == 0 else "" for row in range(ROWS)],
    "latitude": each(lambda: round(rng.uniform(40, 41), 5)),
    "state_student_id": each(lambda: digits(10)),
    "household_id": among(*range(1000, 1150)),
}
ORDINARY = {
    "school_name": among(*(f"{given} {surname()} Elementary" for given in GIVEN * 3)),
    "district name": among(*(surname() for _ in range(20))),
    "home language": among("English", "Spanish", "Vietnamese", "None"),
    "county": among("Jones", "Wilson", "Davis", "Taylor", *(surname() for _ in range(15))),
    "course_name": among("Algebra I", "English 9", "World History"),
    "subject_name": among("Mathematics", "Reading"),
    "student_group_name": among("All", "English learners"),
    "guardian": among("Both Parents", "Foster Parent", "Single Mother"),
    "has_email": among("Y", "N"),
    "phone": among("Yes", "No"),
    "teacher_race": among("White", "Black"),
    "parent_education": among("Some college but no degree at all", "High School Graduate"),
    "income": each(lambda: rng.randrange(5_000, 900_000)),
    "theta": each(rng.random),
    "number_of_students": each(lambda: rng.randrange(50, 3_000)),
    "test_date": each(lambda: f"2020-{rng.randrange(1, 13):02}-{rng.randrange(1, 29):02}"),
}


@pytest.mark.parametrize("name", IDENTIFIERS)
def test_an_identifier_is_dropped_and_its_values_stay_out_of_the_profile(name):
    column = profile_of(name, IDENTIFIERS[name])
    assert (column.proposed, column.identifier) == (Role.DROP, True)
    assert not (column.distribution or column.spread)


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_column_is_not_mistaken_for_one(name):
    assert profile_of(name, ORDINARY[name]).proposed == Role.SYNTHESISE


def test_text_that_repeats_only_within_a_person_is_dropped():
    people = [*range(100)] * 12
    table = table_of(id=people, tag=[f"tag {person}" for person in people])
    assert profile_table(table).column("tag").identifier


def test_the_sample_file_s_id_and_groups_are_found():
    profile = profile_table(read(sample_csv()))
    assert (profile.id, profile.groups) == ("student_id", ("district", "school"))
    assert [column.name for column in profile.columns if column.identifier] == ["student_id"]


def test_school_sizes_count_a_shared_code_once_in_each_district():
    table = table_of(
        DistrictCode=["01"] * 30 + ["02"] * 10,
        SchoolCode=["050"] * 27 + ["060"] * 3 + ["050"] * 10,
        SchoolName=["Oak"] * 27 + ["Elm"] * 3 + ["Ash"] * 10,
    )
    profile = profile_table(table)
    assert profile.group_sizes == {3: 1, 10: 1, 27: 1}
    assert profile.column("SchoolName").names_column == "SchoolCode"


@pytest.mark.parametrize(
    "values",
    [
        among("a", "b", ""),
        among(*(f"level {number}" for number in range(40))),
        each(lambda: round(rng.lognormvariate(3, 2), 2)),
        among("-8", "", *range(20, 90)),
    ],
)
def test_a_distribution_counts_every_cell_that_is_not_empty(values):
    column = profile_of("x", values)
    assert column.missing == values.count("")
    assert sum(bar.count for bar in column.distribution) == ROWS - column.missing
