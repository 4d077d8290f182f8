"""Finding the rules that the real rows keep. Real data breaks its own rules in a few rows."""

# A rule may be broken by this share of the rows ...
BREACHES_OF_ROWS = 0.015
# ... and this share of the rows that it says anything about, so that a rare trait is no breach.
BREACHES_OF_INFORMATIVE = 0.06
# The fewest informative rows that can show a rule.
FEWEST_INFORMATIVE = 15


def holds(breaches: float, informative: float, rows: float) -> bool:
    """`informative` counts the rows that guessing the commonest value would get wrong."""
    return informative >= FEWEST_INFORMATIVE and breaches <= min(
        BREACHES_OF_ROWS * rows, BREACHES_OF_INFORMATIVE * informative
    )
