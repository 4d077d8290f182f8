"""What the steward asks for. The form, the command line and a TOML file all make a `Spec`."""

from .columns import ColumnSpec, MethodName, Missing, Role
from .spec import Design, Spec, parse_settings, parse_spec

__all__ = [
    "ColumnSpec",
    "Design",
    "MethodName",
    "Missing",
    "Role",
    "Spec",
    "parse_settings",
    "parse_spec",
]
