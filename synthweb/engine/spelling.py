"""What a cell means, however it is spelled."""

import math

ISO_DATE = "%Y-%m-%d"


def meaning(spelling: str) -> float | str:
    """The same for "007", "7" and "7.0", and for "Yes" and " YES"."""
    text = " ".join(spelling.casefold().split())
    try:
        number = float(text)
    except ValueError:
        return text
    return number if math.isfinite(number) and abs(number) < 2**53 else text
