"""What the package says about itself."""

from typing import Any

from django import forms

from synthweb.engine.spec import Spec
from synthweb.engine.spec.packaging import FileFormat

from ..widgets import Ticks, paragraph
from .section import Section, Settings

FORMATS = {FileFormat.SPSS: "SPSS", FileFormat.SAS: "SAS transport"}


class PackageSection(Section):
    prefix = "package"
    title = "About the release"
    lede = "This goes into the package, where researchers see it."
    settings = ("package",)
    template_name = "configure/package.html"

    release_title = forms.CharField(
        label="Title", max_length=200, help_text="It tells this release from your others."
    )
    publisher = forms.CharField(max_length=200, required=False, help_text="Your agency's name.")
    contact = forms.CharField(
        max_length=200, required=False, help_text="Where researchers can send questions."
    )
    description = forms.CharField(
        max_length=5000,
        required=False,
        widget=paragraph(2),
        help_text="Whom the records describe, and when.",
    )
    formats = forms.MultipleChoiceField(
        label="Formats beside CSV",
        required=False,
        widget=Ticks,
        choices=[(name.value, FORMATS.get(name, name.capitalize())) for name in FileFormat],
    )

    def initial_from(self, spec: Spec) -> dict[str, Any]:
        return spec.package.model_dump(mode="json") | {"release_title": spec.package.title}

    def apply(self, settings: Settings) -> None:
        details = dict(self.cleaned_data)
        settings["package"] |= {"title": details.pop("release_title"), **details}
