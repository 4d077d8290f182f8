"""Settings, all taken from the environment. docs/operators.md lists the variables."""

from .application import *  # noqa: F403
from .security import *  # noqa: F403
from .services import *  # noqa: F403
from .signin import *  # noqa: F403
