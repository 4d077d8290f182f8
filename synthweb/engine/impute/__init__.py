"""Multiple imputation by chained equations (van Buuren and Groothuis-Oudshoorn 2011)."""

from .chain import impute

__all__ = ["impute"]
