"""Each method by its name."""

from ..spec import MethodName
from . import multilevel
from .contract import Method

METHODS: dict[MethodName, Method] = {
    MethodName.MULTILEVEL: multilevel,
}
