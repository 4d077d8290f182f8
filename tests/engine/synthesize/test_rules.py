"""Rules that the steward declares hold in every synthetic row."""

import numpy as np
import pandas as pd
import pytest

from tests.support.synthesis import files_of, frames_of, run_of


@pytest.fixture(params=range(3))
def real(request):
    rng, rows = np.random.default_rng(request.param), 800
    enrolled = rng.integers(120, 181, rows)
    frame = pd.DataFrame(
        {
            "attended": enrolled - rng.geometric(0.25, rows) + 1.0,
            "enrolled": enrolled.astype(float),
            "excused": rng.gamma(2, 2, rows).round(1),
            "unexcused": rng.gamma(1, 2, rows).round(1),
            "track": rng.choice(["arts", "science", "trade"], rows),
            "campus": rng.choice(["north", "south"], rows),
        }
    )
    frame["absent"] = (frame.excused + frame.unexcused).round(1)
    for name in ("attended", "enrolled", "excused", "absent", "track"):
        frame[name] = frame[name].mask(rng.random(rows) < 0.1)
    return frame


def under(real, *rules, **settings):
    run = run_of(real, rules=rules, imputations=2, **settings)
    return pd.concat(frames_of(run)), [f for f in run.summary.findings if f.declared]


@pytest.mark.parametrize("missing", ["impute", "synthesise"])
@pytest.mark.parametrize("strict", [False, True])
def test_inequality(real, strict, missing):
    rule = {"kind": "inequality", "smaller": "attended", "larger": "enrolled", "strict": strict}
    rows, (finding,) = under(real, rule, columns={"attended": {"missing": missing}})
    breaks = pd.Series.ge if strict else pd.Series.gt
    assert not breaks(rows.attended, rows.enrolled).any()
    assert rows.attended.isna().any() == (missing == "synthesise")
    assert finding.real_breaches == breaks(real.attended, real.enrolled).sum()


def test_bounds(real):
    rows, (finding,) = under(real, {"kind": "bounds", "column": "excused", "min": 1, "max": 9.95})
    assert rows.excused.between(1, 9.9).all()
    assert finding.real_breaches == ((real.excused < 1) | (real.excused > 9.95)).sum()


def test_sum_with_a_bounded_total(real):
    rows, _ = under(
        real,
        {"kind": "sum", "total": "absent", "parts": ["excused", "unexcused"]},
        {"kind": "bounds", "column": "absent", "max": 15},
    )
    assert np.allclose(rows.absent, rows.excused + rows.unexcused)
    assert rows.absent.max() <= 15


def test_skip(real):
    rule = {"kind": "skip", "when": "enrolled", "below": 130, "column": "track", "value": ""}
    rows, (finding,) = under(real, rule)
    assert (rows.track.isna() == (rows.enrolled < 130)).all()
    assert finding.real_breaches == ((real.enrolled < 130) & real.track.notna()).sum()


def test_combinations(real):
    allowed = [("arts", "north"), ("science", "north"), ("science", "south"), ("trade", "south")]
    rule = {"kind": "combinations", "columns": ["track", "campus"], "allowed": allowed}
    rows, _ = under(real, rule)
    assert set(zip(rows.track, rows.campus, strict=True)) == set(allowed)


def test_codes_may_be_written_without_quotes(real):
    real["visits"] = np.arange(len(real)) % 3
    rule = {"kind": "skip", "when": "visits", "is_in": [0, 1], "column": "track"}
    rows, _ = under(real, rule)
    assert (rows.track.isna() == (rows.visits < 2)).all()


@pytest.mark.parametrize("share", [0.005, 0.012, 0.03])
def test_a_sum_keeps_a_part_that_few_people_have(share):
    rng = np.random.default_rng(4)
    job = rng.choice(list("abcd"), 4_000, p=[share, 0.3, 0.3, 0.4 - share])
    real = pd.get_dummies(pd.Series(job), dtype=int)
    real["wage"], real["tips"] = rng.integers(100, 900, (2, len(real)))
    real["bonus"] = rng.integers(100, 900, len(real)) * (rng.random(len(real)) < share)
    real["pay"] = real.wage + real.tips + real.bonus
    for file in files_of(real):
        file = file.astype(int)
        assert (file[list("abcd")].sum(axis=1) == 1).all()
        assert file.pay.equals(file.wage + file.tips + file.bonus)
        assert file.a.mean() == pytest.approx(real.a.mean(), rel=0.2)
