import re
from typing import Any

from django import forms
from django.conf import settings

from ..actions.uploads import SAMPLE_POPULATION
from ..models import Project

FIRST_POPULATION = "Everyone in this project"


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Data file",
        max_length=255,
        help_text="CSV or other text, Excel, Parquet, SAS, Stata or SPSS. It may be zipped.",
        error_messages={"empty": "That file is empty.", "required": "Choose a file."},
    )
    name = forms.CharField(
        max_length=200, required=False, help_text="Left empty, it is the file's name."
    )
    population = forms.CharField(
        label="Who it describes",
        max_length=120,
        required=False,
        widget=forms.TextInput({"list": "populations", "autocomplete": "off"}),
        help_text="Releases about the same people are checked against each other. Type a new "
        "name only if this file shares nobody with your other files.",
    )
    catalogue = forms.FileField(
        label="SAS format catalogue",
        required=False,
        help_text="The .sas7bcat file that holds a SAS file's value labels.",
    )

    def __init__(self, data: Any, files: Any, *, project: Project) -> None:
        super().__init__(data, files)
        real = project.populations.exclude(name=SAMPLE_POPULATION)
        self.populations = list(real.values_list("name", flat=True)) or [FIRST_POPULATION]
        self.initial["population"] = self.populations[0]
        self.fields["file"].widget.attrs["data-limit"] = settings.UPLOAD_LIMIT_BYTES

    def clean_population(self) -> str:
        return self.cleaned_data["population"] or self.populations[0]

    def clean_name(self) -> str:
        file = self.cleaned_data.get("file")
        return self.cleaned_data["name"] or (_name_of(file.name) if file else "")


def _name_of(filename: str) -> str:
    """Without its extension, or both of them in a name such as pupils.csv.gz."""
    return re.sub(r"(?<=.)(\.[a-z][a-z\d]*)?(\.(gz|bz2|xz|zip))?$", "", filename, flags=re.I)[:200]
