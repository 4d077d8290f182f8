"""How often 95% intervals from synthetic files cover the truth.

    python -m benchmarks.coverage [--runs 500] [--missing 0 0.3] [CASE ...]

Each run samples new schools and students, puts them through the engine (plan, imputation and
synthesis), and pools four analyses as `pool` does. The case `real` analyses the sample itself,
before any value goes missing, which shows what the analyses achieve without synthesis.
"""

import argparse
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from synthweb.engine.inference import Pooled, pool_tables
from synthweb.engine.pipeline.local import run_locally
from synthweb.engine.pipeline.steps import Stage
from synthweb.engine.plan.summary import DesignRecord
from synthweb.engine.read import table_from_frame
from synthweb.engine.spec import Design, MethodName, Spec, parse_spec
from synthweb.engine.spec.evidence import Analysis

from .timing import print_table

SCHOOLS, SMALLEST, LARGEST = 60, 5, 35
LOW_INCOME_SHARE = 0.4
SLOPE, FUNDING_SLOPE, DIRECT_GAP, PRIOR_GAP = 0.5, 0.25, -0.3, -0.4
GAP = DIRECT_GAP + SLOPE * PRIOR_GAP

# Name: the analysis, its coefficient, and the true value.
ESTIMANDS = {
    "Mean": (Analysis(outcome="score", cluster="school"), "Intercept", GAP * LOW_INCOME_SHARE),
    "Within-school slope": (
        Analysis(outcome="score", terms=("prior", "low_income"), within="school"),
        "prior",
        SLOPE,
    ),
    "School-level slope": (
        Analysis(outcome="score", terms=("funding",), cluster="school"),
        "funding",
        FUNDING_SLOPE,
    ),
    "Subgroup gap": (
        Analysis(outcome="score", terms=("low_income",), cluster="school"),
        "low_income[Yes]",
        GAP,
    ),
}
CASES: dict[str, dict[str, Any]] = {
    **{method.value: {"method": method} for method in MethodName},
    "kept": {"columns": {"low_income": {"role": "keep"}}},
    "full": {"design": "full"},
    "full-double": {"design": "full", "rows": SCHOOLS * (SMALLEST + LARGEST)},
    "subsample": {"subsample": 0.7},
    "weighted": {"weight": "weight"},
    "1x4": {"imputations": 1, "syntheses": 4},
    "5x1": {"imputations": 5, "syntheses": 1},
    "1x1": {"imputations": 1, "syntheses": 1},
    "missingness": {"columns": {"score": {"missing": "synthesise"}}, "imputations": 1},
    "selective": {"design": "selective", "selective": {"keys": ["low_income"]}},
    "selective-30": {"design": "selective", "selective": {"keys": ["low_income"], "rate": 0.3}},
    "swap": {"design": "swap", "selective": {"keys": ["low_income"]}},
}
# Their blanks stay blank and are left out of the analyses, so they are made completely at random.
UNIMPUTED = ("missingness", "selective", "selective-30", "swap")
SHARED = ("imputations", "syntheses", "cycles")
REAL = DesignRecord(
    design=Design.PARTIAL, rule="single", imputations=1, syntheses=1, groups=("school",)
)


def sample(rng: np.random.Generator, missing: float, case: str) -> pd.DataFrame:
    """Scores go missing at random, more often where the prior score is low."""
    school = np.repeat(np.arange(SCHOOLS), rng.integers(SMALLEST, LARGEST + 1, SCHOOLS))
    funding, intake, quality = rng.standard_normal((3, SCHOOLS))[:, school]
    poverty = rng.beta(8 * LOW_INCOME_SHARE, 8 * (1 - LOW_INCOME_SHARE), SCHOOLS)[school]
    poor = rng.random(len(school)) < poverty
    prior = rng.normal(PRIOR_GAP * poor + 0.4 * intake, 0.9)
    score = rng.normal(
        SLOPE * prior + DIRECT_GAP * poor + FUNDING_SLOPE * funding + 0.3 * quality, 0.7
    )
    chance = missing if case in UNIMPUTED else 2 * missing * expit(prior.mean() - prior)
    lost = rng.random(len(school)) < chance
    frame = pd.DataFrame(
        {
            "school": [f"S{code}" for code in school],
            "funding": funding.round(3),
            "low_income": np.where(poor, "Yes", "No"),
            "prior": prior.round(3),
            "score": np.where(lost, np.nan, score.round(3)),
        }
    )
    if "weight" in CASES.get(case, ()):
        frame["weight"] = rng.lognormal(3, 0.5, len(school)).round(2)
    return frame


def one_run(case: str, missing: float, seed: int, shared: dict[str, int]) -> Iterator[Pooled]:
    kernel = table_from_frame(sample(np.random.default_rng(seed), missing, case))
    tables, design = [kernel], REAL
    if case != "real":
        spec = parse_spec({"groups": ["school"], **shared, **CASES[case]})
        run = run_locally(kernel, spec, seed, skip=(Stage.CONTROL, Stage.EVALUATE, Stage.PACKAGE))
        tables, design = [file.table for file in run.files()], run.summary.design
    for analysis, coefficient, _ in ESTIMANDS.values():
        yield pool_tables(tables, design, analysis)[coefficient]


def row(case: str, missing: float, seeds: range, shared: dict[str, int]) -> list[str]:
    """For each estimand the coverage, and the bias over the estimates' standard deviation."""
    start = time.process_time()
    runs = (one_run(case, missing, seed, shared) for seed in seeds)
    results = [[(pooled.estimate, pooled.low, pooled.high) for pooled in run] for run in runs]
    estimate, low, high = np.array(results).transpose(2, 0, 1)
    truth = np.array([value for *_, value in ESTIMANDS.values()])
    coverage = ((low <= truth) & (truth <= high)).mean(axis=0)
    bias = (estimate - truth).mean(axis=0) / estimate.std(axis=0)
    cells = [f"{100 * share:.1f} ({off:+.2f})" for share, off in zip(coverage, bias, strict=True)]
    return [f"`{case}`", f"{missing:.0%}", *cells, f"{time.process_time() - start:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(["real", *CASES]))
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--missing", type=float, nargs="+", default=[0, 0.3])
    for setting in SHARED:
        parser.add_argument(f"--{setting}", type=int, default=getattr(Spec(), setting))
    options = parser.parse_args()
    shared = {setting: getattr(options, setting) for setting in SHARED}
    seeds = range(options.first_seed, options.first_seed + options.runs)
    rows = (
        row(case, missing, seeds, shared)
        for case in options.cases or ["real", *CASES]
        for missing in ([0] if case == "real" else options.missing)
    )
    print_table(["Case", "Missing", *ESTIMANDS, "CPU seconds"], rows)


if __name__ == "__main__":
    main()
