import pandas as pd
import pytest

from synthweb.engine.errors import InputError
from synthweb.engine.panel.waves import wave_numbers
from synthweb.engine.profile import profile_table
from synthweb.engine.read import table_from_frame
from synthweb.engine.spec import Spec
from synthweb.engine.spec.panel import Panel
from tests.support.panels import settings, students
from tests.support.synthesis import summary_of

REAL = students(people=100)
SUBJECTS = students(people=100, subjects=("maths", "reading"))


def table(frame):
    return table_from_frame(frame, Spec().reading)


@pytest.mark.parametrize(
    ("frame", "given", "message"),
    [
        (REAL, {"id": "id"}, "“id” repeats"),
        (REAL, {"panel": {"time": "year"}}, "identifies each person"),
        (REAL, settings(time="yaer"), "yaer"),
        (REAL, settings(time="school"), "two roles"),
        (REAL, settings(waves=["2015", "2016"]), "leaves out 3"),
        (REAL, settings() | {"design": "full"}, "partial design only"),
        (REAL, settings(time="score"), "Round “score”|share their"),
        (REAL.assign(year=REAL.year.mask(REAL.index < 2)), settings(), "2 row.* no value"),
        (REAL.assign(id=REAL.id.mask(REAL.index < 3)), settings(), "3 row.* no value"),
        (REAL.drop_duplicates("id"), settings(), "Nobody has more than one row"),
        (SUBJECTS, settings(), "further row key"),
    ],
)
def test_what_cannot_be_followed_is_refused_with_its_cause(frame, given, message):
    with pytest.raises(InputError, match=message):
        summary_of(frame, **given)


def test_an_undeclared_id_that_repeats_is_reported():
    events = summary_of(REAL).events
    assert any(event.column == "id" and "repeats" in event.text for event in events)


@pytest.mark.parametrize(
    "waves",
    [
        ["PK", "K", "1", "2", "10"],
        ["wave 2", "wave 9", "wave 10"],
        ["2019-20", "2020-21", "2021-22"],
        ["Fall 2020", "Spring 2021", "Fall 2021"],
        ["2021-22 fall", "2021-22 winter", "2021-22 spring"],
        ["pre", "mid", "post"],
    ],
)
def test_the_order_of_waves_is_read_from_their_spelling(waves):
    column = table(pd.DataFrame({"wave": waves[::-1] * 5}))["wave"]
    assert list(wave_numbers(column, ())[1]) == waves


def test_waves_with_no_evident_order_must_be_listed():
    with pytest.raises(InputError, match="do not show their order"):
        wave_numbers(table(pd.DataFrame({"wave": ["red", "blue"] * 5}))["wave"], ())


@pytest.mark.parametrize(
    ("frame", "panel"),
    [
        (REAL, Panel(time="year")),
        (SUBJECTS, Panel(time="year", by=("subject",))),
        (REAL.rename(columns={"year": "cycle"}).drop(columns="age"), Panel(time="cycle")),
        (REAL.drop_duplicates("id"), Panel()),
    ],
)
def test_the_profile_proposes_the_row_keys_when_an_id_repeats(frame, panel):
    assert profile_table(table(frame)).panel == panel
