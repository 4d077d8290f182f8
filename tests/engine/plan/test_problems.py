import numpy as np
import pytest

from synthweb.engine.errors import InputError
from tests.support.synthesis import schools, summary_of

KEEP = {"role": "keep"}
BOUNDS = {"kind": "bounds", "column": "score"}
BELOW = {"kind": "inequality", "smaller": "prior", "larger": "score", "strict": True}
SUM = {"kind": "sum", "total": "score", "parts": ["prior", "sex"]}
PAIRS = {"kind": "combinations", "columns": ["sex", "score"]}


def problems(**settings):
    real = schools(np.random.default_rng(0), count=10)
    real["student"] = np.arange(len(real)) // 2 + 1000
    with pytest.raises(InputError) as caught:
        summary_of(real, **settings)
    return [problem.message for problem in caught.value.problems]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"groups": ["School"]}, "Did you mean “school”"),
        ({"id": "student"}, "repeats"),
        ({"groups": ["school"], "weight": "school"}, "two roles"),
        ({"columns": {"prior": KEEP}}, "identify people"),
        ({"design": "full", "columns": {"sex": KEEP}}, "cannot be kept"),
        ({"syntheses": 1, "columns": {"sex": KEEP}}, "No combining rule"),
        ({"design": "selective"}, "Choose the keys"),
        ({"rows": 100}, "Only full synthesis"),
        ({"subsample": 0.05}, "too few to protect"),
        ({"weight": "sex"}, "must hold numbers"),
        ({"imputation": 3}, "no such setting"),
        ({"rules": [{"kind": "bounds", "column": "sex", "max": 1}]}, "sex"),
        ({"rules": [BOUNDS | {"min": 500}]}, "Rule 1: no real row keeps it."),
        ({"rules": [BOUNDS | {"min": 60}, BOUNDS | {"max": 40}]}, "Rule 2: no real row"),
        ({"rules": [BELOW, BELOW | {"smaller": "score", "larger": "prior"}]}, "Rule 2: no real"),
        ({"rules": [SUM], "columns": {"score": {"round_to": 5}}}, "rounded alike"),
        ({"rules": [PAIRS | {"allowed": [["f", ""], ["M", ""]]}]}, "“sex” does not have"),
        ({"columns": {"sex": {"merge_levels": {"X": ["f", "M"]}}}}, "to be merged"),
        ({"columns": {"score": {"predictors": ["score"]}}}, "cannot predict itself"),
        ({"method": "parametric", "columns": {"score": {"family": "logistic"}}}, "holds amounts"),
        ({"design": "selective", "selective": {"keys": ["sex"]}}, "released unchanged"),
    ],
)
def test_the_cause_is_named(settings, expected):
    assert any(expected in message for message in problems(**settings))


def test_every_problem_is_shown_at_once():
    assert len(problems(groups=["nowhere"], rows=100, weight="sex")) == 3
