"""One part of the configure page."""

import re
from typing import Any, ClassVar

from django import forms
from django.http import QueryDict

from synthweb.engine.profile import Profile
from synthweb.engine.spec import Spec

from ...models import Dataset

Settings = dict[str, Any]


class Section(forms.Form):
    """Shows some of a spec's settings, and writes them back. The rest are left as they are.

    `spec` is the spec as the sections above this one have made it. `settings` are the dotted
    paths that the section edits, with `*` for a column's name: problems with them link to it.
    """

    title: ClassVar[str]
    lede: ClassVar[str] = ""
    settings: ClassVar[tuple[str, ...]] = ()
    # The prefix of a section whose changes make this one be drawn again.
    follows: ClassVar[str] = ""
    do_not_call_in_templates = True

    def __init__(self, data: QueryDict | None, *, dataset: Dataset, spec: Spec) -> None:
        super().__init__(data, use_required_attribute=False)
        self.dataset = dataset
        self.profile = dataset.profile
        self.spec = spec
        self.prepare()
        self.initial = self.initial_from(spec)

    def prepare(self) -> None:
        """Add the fields and choices that depend on the data."""

    def initial_from(self, spec: Spec) -> dict[str, Any]:
        raise NotImplementedError

    def apply(self, settings: Settings) -> None:
        """Write `cleaned_data` into the spec's settings, which are JSON values."""
        raise NotImplementedError

    @classmethod
    def shown_for(cls, profile: Profile, spec: Spec) -> bool:
        """Whether an advanced section is open from the start."""
        return False

    @classmethod
    def edits(cls, setting: str) -> bool:
        patterns = (re.escape(path).replace(r"\*", ".+") + r"(\..*)?" for path in cls.settings)
        return any(re.fullmatch(pattern, setting) for pattern in patterns)
