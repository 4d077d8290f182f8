import random
from datetime import date, timedelta

import numpy as np
import pytest

from synthweb.engine.errors import InputError
from synthweb.engine.table import CategoryColumn, NumberColumn, TextColumn
from tests.support.tables import column_of, read

SCORES = [str(score) for score in range(440, 600, 2)]
DAYS = [date(2011, 1, 1) + timedelta(days) for days in range(0, 900, 37)]


def cells(column):
    return column.spell().to_pylist()


def as_days(dates):
    return [(day - date(1970, 1, 1)).days for day in dates]


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "0,25"], [1234.5, 12, 0.25]),
        (["1\u00a0234,5", "12"], [1234.5, 12]),
        (["$1,200.50", "($30.25)", "-$4.00"], [1200.5, -30.25, -4]),
        (["\u22122.5", "3.5-", "+1.5"], [-2.5, -3.5, 1.5]),
        (["12.5%", "100%"], [12.5, 100]),
        (["512*", "498", "470**"], [512, 498, 470]),
        (["1e3", "2.5E-2"], [1000, 0.025]),
    ],
)
def test_numbers_as_people_write_them(written, numbers):
    assert column_of(written).values.tolist() == numbers


@pytest.mark.parametrize(
    "written",
    [["04", "04"], ["007", "120"], ["12345678901234567", "12345678901234568"], ["K", "1", "2"]],
)
def test_codes_keep_their_spelling(written):
    column = column_of(written)
    assert not isinstance(column, NumberColumn)
    assert cells(column) == written


def test_a_name_tells_padded_amounts_from_codes():
    padded = [f"0{score}" for score in SCORES]
    assert cells(column_of(padded, "scale_score")) == SCORES
    assert cells(column_of(padded, "school")) == padded
    assert column_of(["01.0101", "13.1000"], "cip_code").levels == ("01.0101", "13.1000")


def test_lexile_measures_are_numbers():
    assert cells(column_of([*(f"{score}L" for score in SCORES), "BR120L"])) == [*SCORES, "-120"]


def test_codes_that_a_spreadsheet_rounded_are_put_to_the_steward():
    with pytest.raises(InputError, match="a spreadsheet has rounded"):
        column_of(["3.40001E+11", "3.40002E+11"], "school_id")


def test_yes_and_no_are_one_with_their_initials():
    assert cells(column_of(["Y", "Y", "yes", "No", "No", "n"])) == ["Y"] * 3 + ["No"] * 3


def test_numbers_keep_their_precision():
    assert cells(column_of(["1.50", "2.25", "3.00"])) == ["1.50", "2.25", "3.00"]
    assert cells(column_of(["1.5", "2.25", "3"])) == ["1.5", "2.25", "3"]


@pytest.mark.parametrize("mark", [".", "NULL", "N/A", "NA", "*", "***", "--", "#DIV/0!"])
def test_marks_among_numbers_are_empty(mark):
    assert column_of(["1.5", mark, "2"]).blank.tolist() == [False, True, False]


def test_none_and_na_are_answers_in_text():
    assert cells(column_of(["None", "NA", "Some", ".", "NULL"])) == [
        *("None", "NA", "Some"),
        *(None, None),
    ]


def test_slips_in_typing_a_level_are_that_level():
    assert set(cells(column_of(["Yes", "Yes", "yes", " YES ", "Yes.", "\uff39es"]))) == {"Yes"}
    assert column_of(["Mary's", "Mary's", "Mary\u2019s"]).levels == ("Mary's",)
    assert column_of(["a", "A", "a"], keep_case=True).levels == ("A", "a")


def test_kindergarten_comes_first():
    assert column_of(["10", "2", "K", "PK", "1"]).levels == ("PK", "K", "1", "2", "10")


@pytest.mark.parametrize("code", ["-8", "N", "<10", "9999"])
def test_a_code_among_numbers_keeps_its_meaning(code):
    column = column_of(SCORES + [code] * 5)
    assert column.levels == (code,)
    assert (np.nanmin(column.values), np.nanmax(column.values)) == (440, 598)
    assert not column.blank.any()


def test_a_code_is_one_however_it_is_spelled():
    assert column_of([*SCORES, "-8", "-8.0", "(8)"]).levels == ("-8",)


@pytest.mark.parametrize(
    "numbers", [[-3, -2, -1, 0, 1, 2, 3], [0, 1, 2, 9, 9, 9], [0, 0, 0, 1, 2, 5, 40], [0, 1]]
)
def test_real_values_are_not_taken_for_codes(numbers):
    assert column_of(numbers * 5).values.tolist() == numbers * 5


@pytest.mark.parametrize("suspect", ["0", "-1", "999"])
def test_a_value_far_from_a_scale_is_put_to_the_steward(suspect):
    written = SCORES + [suspect] * 5
    with pytest.raises(InputError, match=r"reading\.columns\.x\.codes"):
        column_of(written)
    assert column_of(written, codes=[suspect]).levels == (suspect,)
    assert column_of(written, missing=[suspect]).blank.sum() == 5
    assert column_of(written, codes=[]).values[-1] == float(suspect)


def test_a_mark_that_could_be_either_is_put_to_the_steward():
    text = "kind;x\na;1,234\nb;2,500\n"
    with pytest.raises(InputError, match=r"reading\.columns\.x\.decimal"):
        read(text)
    assert read(text, decimal=",")["x"].values.tolist() == [1.234, 2.5]
    assert read(text, decimal=".")["x"].values.tolist() == [1234, 2500]


def test_a_mistyped_number_is_put_to_the_steward_by_its_row():
    written = [*SCORES, "45o1"]
    with pytest.raises(InputError, match="data row 81") as refusal:
        column_of(written)
    assert "45o1" not in str(refusal.value)
    assert column_of(written, type="number").blank.sum() == 1


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%m/%d/%y", "%Y%m%d"),
        *("%m%d%Y", "%d%m%Y", "%d.%m.%y", "%Y%m%d%H%M%S"),
        *("%d %b %Y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%Y-%m-%d %H:%M:%S", "%m/%d/%Y %I:%M %p"),
    ],
)
def test_dates_are_read_and_written_back_in_their_spelling(spelling):
    written = [day.strftime(spelling) for day in DAYS]
    column = column_of(written)
    assert column.values.tolist() == as_days(DAYS)
    assert cells(column) == written


@pytest.mark.parametrize(
    "spelling",
    [
        *("%A, %B %d, %Y", "%B %dth, %Y", "%b. %d, %Y", "%b %e %Y 12:00AM", "%-m%d%Y", "%m%d%y"),
        "%d-%b-%y 12.00.00.000000 AM",
    ],
)
def test_dates_as_databases_and_people_write_them(spelling):
    written = [day.strftime(spelling) for day in DAYS]
    assert column_of(written, "ENTRYDATE").values.tolist() == as_days(DAYS)


def test_a_two_digit_year_of_birth_is_in_the_past():
    column = column_of(["14-NOV-59", "03-FEB-72", "29-FEB-04"], "dob")
    assert cells(column) == ["14-Nov-1959", "03-Feb-1972", "29-Feb-2004"]


def test_zeros_among_dates_are_empty_and_nines_are_a_code():
    written = [day.strftime("%Y%m%d") for day in DAYS] + ["0", "00000000", "99999999"] * 50
    column = column_of(written, "exit_date")
    assert column.values[: len(DAYS)].tolist() == as_days(DAYS)
    assert (column.blank.sum(), column.levels) == (100, ("99999999",))


@pytest.mark.parametrize("zone", ["Z", "-05:00", ".123+0900", " UTC"])
def test_a_time_zone_never_moves_a_record_to_another_day(zone):
    column = column_of([f"{day}T23:30:00{zone}" for day in DAYS])
    assert np.floor(column.values).tolist() == as_days(DAYS)


def test_dates_that_read_either_way_are_put_to_the_steward():
    written = ["03/04/2016", "05/06/2016"]
    with pytest.raises(InputError, match=r"reading\.columns\.x\.dates"):
        column_of(written)
    assert column_of(written, dates="day-first").values[:1] == as_days([date(2016, 4, 3)])
    assert column_of(written, dates="month-first").values[:1] == as_days([date(2016, 3, 4)])


def test_an_impossible_date_is_not_rolled_over():
    with pytest.raises(InputError, match="holds dates except in 1 cell"):
        column_of([*DAYS, "2015-02-30"])


def test_a_date_far_in_the_future_is_a_code():
    column = column_of([*DAYS, "9999-12-31"])
    assert column.levels == ("9999-12-31",)
    assert np.nanmax(column.values) == as_days(DAYS)[-1]


def test_months_and_school_years_are_told_apart():
    assert isinstance(column_of(["2010-11", "2011-12", "2009-10"]), CategoryColumn)
    months = ["2010-03", "2011-12", "2009-01"]
    assert column_of(months).date_format == "%Y-%m"
    assert cells(column_of(months)) == months


def test_day_counts_named_as_dates_are_put_to_the_steward():
    serials = [days + 25_569 for days in as_days(DAYS)]
    with pytest.raises(InputError, match="Excel dates"):
        column_of(serials, "birth_date")
    assert column_of(serials, "birth_date", dates="excel").values.tolist() == as_days(DAYS)


def test_eight_digit_ids_are_not_dates():
    ids = random.Random(1).sample(range(20_100_000, 20_120_000), 200)
    assert column_of(ids).date_format is None


def test_the_steward_can_set_a_type():
    assert isinstance(column_of(["1", "2"], type="category"), CategoryColumn)
    assert isinstance(column_of(["1", "2"], type="text"), TextColumn)
    assert column_of(["01", "02"], type="number").values.tolist() == [1, 2]


def test_a_setting_for_an_unknown_column_is_refused():
    with pytest.raises(InputError, match="no such column"):
        read("a,b\n1,2\n", columns={"c": {"type": "text"}})
