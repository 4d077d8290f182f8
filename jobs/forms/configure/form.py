"""The whole configure page: its sections in order, the spec that they make, and its problems."""

from dataclasses import dataclass
from functools import cached_property

from django import forms
from django.http import QueryDict

from synthweb.engine.errors import InputError, Problem
from synthweb.engine.spec import Spec, parse_spec

from ...actions.configurations import NAME_LENGTH
from ...actions.runs import problems_with
from ...models import Dataset
from ...naming import set_values
from .advanced import DESIGN_SECTIONS
from .columns import ColumnsSection
from .defaults import default_spec
from .files import FilesSection
from .longitudinal import LongitudinalSection
from .package import PackageSection
from .private import PrivateSection
from .risk import RiskSection
from .section import Section

BASIC: list[type[Section]] = [ColumnsSection, FilesSection, RiskSection, PackageSection]
ADVANCED: list[type[Section]] = [
    PrivateSection,
    LongitudinalSection,
    *DESIGN_SECTIONS,
]


class NameForm(forms.Form):
    name = forms.CharField(label="Name (optional)", max_length=NAME_LENGTH, required=False)


class ImportForm(forms.Form):
    file = forms.FileField(label="Spec file (TOML)")


@dataclass(frozen=True)
class Panel:
    """A section on the page. `form` is None until an advanced section is opened."""

    kind: type[Section]
    form: Section | None
    is_changed: bool


@dataclass(frozen=True)
class Complaint:
    message: str
    section: type[Section] | None


class ConfigurePage:
    """Applies the posted sections to `spec`, in order. The others leave their settings alone."""

    def __init__(self, dataset: Dataset, spec: Spec, data: QueryDict | None = None) -> None:
        self.dataset = dataset
        self.spec = spec
        self.complaints: list[Complaint] = []
        self._open = set(data.getlist("sections")) if data else set()
        self._invalid: dict[type[Section], Section] = {}
        for kind in (*BASIC, *ADVANCED):
            if kind.prefix in self._open:
                self._apply(kind(data, dataset=dataset, spec=self.spec))

    def check(self) -> None:
        """Add what would stop the spec from running to the complaints."""
        for problem in dict.fromkeys(problems_with(self.dataset, self.spec)):
            self.complain(problem)

    def complain(self, problem: Problem) -> None:
        section = next((kind for kind in (*BASIC, *ADVANCED) if kind.edits(problem.setting)), None)
        self.complaints.append(Complaint(problem.message, section))
        if section:
            self._open.add(str(section.prefix))

    def basic(self) -> list[Panel]:
        return [self.panel(kind) for kind in BASIC]

    def advanced(self) -> list[Panel]:
        profile = self.dataset.profile
        return [
            self.panel(kind, kind.prefix in self._open or kind.shown_for(profile, self.spec))
            for kind in ADVANCED
        ]

    def panel(self, kind: type[Section], is_open: bool = True) -> Panel:
        """A valid section is drawn afresh from the spec, so that it follows the others."""
        form = self._invalid.get(kind)
        if form is None and is_open:
            form = kind(None, dataset=self.dataset, spec=self.spec)
        return Panel(kind, form, any(map(kind.edits, self._changed)))

    @cached_property
    def _changed(self) -> list[str]:
        """The settings that are not as they were proposed."""
        ours, proposed = map(set_values, (self.spec, default_spec(self.dataset)))
        return [path for path in ours | proposed if ours.get(path) != proposed.get(path)]

    def _apply(self, section: Section) -> None:
        if section.is_valid():
            settings = self.spec.model_dump(mode="json")
            try:
                section.apply(settings)
                self.spec = parse_spec(settings)
                return
            except InputError as error:
                section.add_error(None, [problem.message for problem in error.problems])
        self._invalid[type(section)] = section
        for name, messages in section.errors.items():
            label = f"{section[name].label}: " if name in section.fields else ""
            self.complaints += [Complaint(f"{label}{text}", type(section)) for text in messages]
