"""A steward's corrections to how a file is read."""

import re
from typing import Any

from django import forms

from synthweb.engine.account import Layout, Question
from synthweb.engine.profile import ColumnProfile
from synthweb.engine.spec.reading import ColumnReading, ColumnType, Reading

from .lines import Lines
from .widgets import Menu

AUTOMATIC = ("", "Work it out")
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "utf-16-le": "Unicode (UTF-16 without a mark)",
    "windows-1252": "Windows, Western",
    "windows-1250": "Windows, Central European",
    "windows-1251": "Windows, Cyrillic",
    "iso-8859-15": "Latin-9",
    "macintosh": "Old Macintosh",
    "cp850": "DOS, Western",
    "shift_jis": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB 18030)",
}
SEPARATORS = {
    ",": "Comma",
    "\t": "Tab",
    ";": "Semicolon",
    "|": "Pipe ( | )",
    "^": "Caret ( ^ )",
    "~": "Tilde ( ~ )",
    ":": "Colon",
    " ": "Space",
}
DECIMALS = {".": "Point, as in 1,234.5", ",": "Comma, as in 1.234,5"}
DATES = {
    "month-first": "Month first: 03/04 is 4 March",
    "day-first": "Day first: 03/04 is 3 April",
    "excel": "Excel day numbers",
    "sas": "SAS or Stata day numbers",
}
TYPES = {"number": "Number", "date": "Date", "category": "Category or code", "text": "Text"}
# Changing one of these may give other columns, to which earlier corrections do not apply.
LAYOUT = ("member", "sheet", "encoding", "separator", "header_row")


def _menu(label: str, choices: dict[str, str], help_text: str = "") -> forms.ChoiceField:
    options = [AUTOMATIC, *choices.items()]
    return forms.ChoiceField(
        label=label, choices=options, required=False, widget=Menu, help_text=help_text
    )


def _count(label: str, help_text: str) -> forms.IntegerField:
    return forms.IntegerField(
        label=label, min_value=0, max_value=1000, required=False, help_text=help_text
    )


def _given(cleaned: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in cleaned.items() if value not in ("", None)}


class FileReadingForm(forms.Form):
    """Offers only what applies to the file's format, or everything if it could not be read."""

    member = _menu("File in the archive", {})
    sheet = forms.CharField(label="Sheet", required=False, max_length=100, strip=False)
    encoding = _menu("Encoding", ENCODINGS, "Change it if accented letters look wrong.")
    separator = _menu("Separator", SEPARATORS)
    header_row = _count("Row of column names", "0 if the file has none.")
    skip_last_rows = _count("Rows to leave out at the end", "Such as totals and notes.")
    decimal = _menu("Decimal mark", DECIMALS)
    dates = _menu("Dates", DATES)
    missing = Lines(label="Values that mean missing in every column")

    def __init__(self, data: Any, reading: Reading, layout: Layout | None) -> None:
        super().__init__(data, initial=reading.model_dump())
        self.reading = reading
        if not (layout and layout.members):
            del self.fields["member"]
        if layout:
            self._fit(layout)

    def corrected(self) -> Reading:
        reading = Reading(**_given(self.cleaned_data))
        if any(getattr(reading, name) != getattr(self.reading, name) for name in LAYOUT):
            return reading
        return reading.model_copy(update={"columns": self.reading.columns})

    def _fit(self, layout: Layout) -> None:
        for name, names in (("member", layout.members), ("sheet", layout.sheets)):
            if names:
                self.fields[name] = _menu(str(self.fields[name].label), {n: n for n in names})
        unused = [] if layout.sheets else ["sheet"]
        if layout.format not in ("text", "zip"):
            unused.append("separator")
        if layout.format not in ("text", "zip", "Excel"):
            unused += ["header_row", "skip_last_rows"]
        if layout.format in ("Excel", "Parquet"):
            unused.append("encoding")
        for name in unused:
            del self.fields[name]
        for name in self.fields.keys() & LAYOUT:
            field, found = self.fields[name], getattr(layout, name)
            if found is None or getattr(self.reading, name) is not None:
                continue
            if isinstance(field, forms.ChoiceField):
                choices = dict(field.choices)  # type: ignore[arg-type]
                field.choices = [*(choices | {"": f"Found: {choices.get(found, found)}"}).items()]
            else:
                field.widget.attrs["placeholder"] = f"Found: {found}"


class ColumnReadingForm(forms.Form):
    type = _menu("Type", TYPES)
    decimal = _menu("Decimal mark", DECIMALS)
    dates = _menu("Dates", DATES)
    missing = Lines(
        label="Values that mean missing", help_text="One on each line. They are imputed."
    )
    codes = Lines(
        label="Codes to keep",
        help_text="One on each line, such as -8 for “not applicable”. They are never treated as "
        "amounts, and never imputed.",
    )
    keep_case = forms.BooleanField(label="Letter case tells values apart", required=False)

    def __init__(self, data: Any, settings: ColumnReading, about: ColumnProfile) -> None:
        codes = about.codes if settings.codes is None else settings.codes
        super().__init__(data, initial=settings.model_dump() | {"codes": codes})
        self.settings = settings
        wordy = about.values and not any(re.search(r"\d", value) for value in about.values)
        applies = {
            "decimal": not wordy and about.type is not ColumnType.DATE,
            "dates": not wordy,
            "keep_case": about.type is ColumnType.CATEGORY,
        }
        for name, useful in applies.items():
            if not (useful or getattr(settings, name)):
                del self.fields[name]

    def corrected(self) -> ColumnReading:
        given = _given(self.cleaned_data)
        if set(given["codes"]) == set(self.initial["codes"]):
            given["codes"] = self.settings.codes
        if found := {*self.initial["codes"]} & {*given["missing"]}:
            given["codes"] = [code for code in self.cleaned_data["codes"] if code not in found]
        return ColumnReading(**given)


class AnswersForm(forms.Form):
    """No answer is chosen beforehand, and those left open are asked again."""

    def __init__(self, data: Any, questions: tuple[Question, ...]) -> None:
        super().__init__(data)
        self.questions = {f"answer{n}": question for n, question in enumerate(questions)}
        for name, question in self.questions.items():
            answers = [answer.text[0].upper() + answer.text[1:] for answer in question.answers]
            self.fields[name] = forms.ChoiceField(
                label=question.text,
                choices=list(enumerate(answers)),
                required=False,
                widget=forms.RadioSelect,
            )

    def corrected(self, reading: Reading) -> Reading:
        for name, chosen in _given(self.cleaned_data).items():
            question = self.questions[name]
            own = reading.column(question.column)
            settings = own.model_dump() | question.answers[int(chosen)].settings
            settings["missing"] = [*dict.fromkeys([*own.missing, *settings["missing"]])]
            reading = reading.with_column(question.column, ColumnReading(**settings))
        return reading


def in_form_words(message: str) -> str:
    """The reader's message, naming the form's fields where it names settings of a spec."""
    fields = FileReadingForm.base_fields
    pattern = rf"reading\.({'|'.join(fields)})\b"
    return re.sub(pattern, lambda setting: f"“{fields[setting[1]].label}”", message)
