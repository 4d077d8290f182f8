"""The part that each column plays."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django import forms

from synthweb.engine.plan.roles import resolve_id, resolve_roles
from synthweb.engine.profile import ColumnProfile, Profile
from synthweb.engine.spec import Role, Spec

from ..widgets import Menu
from .section import Section, Settings

ID = "id"
GROUPS = ("region", "district", "school", "class")
# Which of those places the groups are shown in, by how many there are.
PLACES = ((), ("school",), ("district", "school"), GROUPS[:3], GROUPS)
ROLES = {
    Role.SYNTHESISE.value: "Synthesise",
    Role.KEEP.value: "Keep unchanged",
    Role.DROP.value: "Drop",
    Role.AUXILIARY.value: "Inform the models only",
    ID: "Identifier",
    "district": "District (outer group)",
    "school": "School (inner group)",
    "region": "Group above district",
    "class": "Group within school",
}


def roles_in(spec: Spec, profile: Profile) -> dict[str, str]:
    roles: dict[str, str] = dict.fromkeys(profile.names, Role.SYNTHESISE.value)
    roles |= {name: role.value for name, role in resolve_roles(spec, profile).items()}
    roles |= zip(spec.groups, PLACES[min(len(spec.groups), len(GROUPS))], strict=False)
    if name := resolve_id(spec, profile):
        roles[name] = ID
    return roles


class ColumnsSection(Section):
    prefix = "columns"
    title = "Columns"
    lede = "Each column has the role that its contents suggest. Change any that is wrong."
    settings = ("id", "groups", "columns.*.role")
    template_name = "configure/columns.html"

    def prepare(self) -> None:
        for name, field in self._fields().items():
            menu = Menu({"aria-label": f"Role of {name}"})
            self.fields[field] = forms.ChoiceField(label=name, choices=ROLES, widget=menu)

    def rows(self) -> Iterator[tuple[ColumnProfile, str, Any]]:
        for column, field in zip(self.profile.columns, self, strict=True):
            yield column, f"{column.missing / self.profile.rows:.1%}" * bool(column.missing), field

    def initial_from(self, spec: Spec) -> dict[str, Any]:
        roles = roles_in(spec, self.profile)
        return {field: roles[name] for name, field in self._fields().items()}

    def clean(self) -> None:
        counts = Counter(self.cleaned_data.values())
        for role in (ID, *GROUPS):
            if counts[role] > 1:
                names = " and ".join(f"“{n}”" for n, r in self._chosen().items() if r == role)
                self.add_error(None, f"Only one column can be “{ROLES[role]}”, not {names}.")

    def apply(self, settings: Settings) -> None:
        chosen = self._chosen()
        holder = {role: name for name, role in chosen.items()}
        settings["id"] = holder.get(ID)
        settings["groups"] = [holder[place] for place in GROUPS if place in holder]
        columns = {name: own for name, own in settings["columns"].items() if name in chosen}
        for name in (settings["id"], *settings["groups"]):
            columns.get(name, {}).pop("role", None)
        settings["columns"] = columns
        # Only departures are written, so that the other roles still follow the design.
        automatic = roles_in(Spec.model_validate(settings), self.profile)
        for name, role in chosen.items():
            if role != automatic[name] and role not in (ID, *GROUPS):
                columns.setdefault(name, {})["role"] = role

    def _fields(self) -> dict[str, str]:
        return {name: f"role_{position}" for position, name in enumerate(self.profile.names)}

    def _chosen(self) -> dict[str, str]:
        return {name: self.cleaned_data.get(field, "") for name, field in self._fields().items()}
