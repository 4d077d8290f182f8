"""A recipe's tables, and a form for each kind of step."""

from .columns import CoarsenForm, RecodeForm, RemoveForm, RenameForm
from .combining import JoinForm, StackForm
from .rows import DeduplicateForm, FilterForm, WidenForm
from .step import StepForm

STEP_FORMS: dict[str, type[StepForm]] = {
    "filter": FilterForm,
    "stack": StackForm,
    "join": JoinForm,
    "widen": WidenForm,
    "deduplicate": DeduplicateForm,
    "recode": RecodeForm,
    "coarsen": CoarsenForm,
    "rename": RenameForm,
    "remove": RemoveForm,
}
NEED_ANOTHER_TABLE = ("stack", "join")
