"""Making sure that no synthetic row breaks a rule."""

from .repair import count_breaches, repair

__all__ = ["count_breaches", "repair"]
