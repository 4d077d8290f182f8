"""Each method by its name."""

from ..spec import MethodName
from . import cart, forest, hotdeck, multilevel, parametric, quantile
from .contract import Method

METHODS: dict[MethodName, Method] = {
    MethodName.MULTILEVEL: multilevel,
    MethodName.CART: cart,
    MethodName.PARAMETRIC: parametric,
    MethodName.FOREST: forest,
    MethodName.HOTDECK: hotdeck,
    MethodName.QUANTILE: quantile,
}
