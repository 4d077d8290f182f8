"""Time, memory, utility and risk of each column method, on one file.

    python -m benchmarks.methods FILE [--methods cart,forest] [options of synthesize]

Each method is one run of the `synthesize` command on one worker, with its control and evidence.
The figures of utility and risk are those of that run's own report.
"""

import argparse
import math
import tempfile
from collections.abc import Iterable
from pathlib import Path

from synthweb.engine.evaluate import Report
from synthweb.engine.spec import MethodName

from .timing import print_table, synthweb

# Below this many people, a level's or a subgroup's figure is mostly noise.
FEWEST_PEOPLE = 100
HEADINGS = [
    *("Method", "CPU seconds", "Peak MB", "SMD", "Subgroup SMD", "Variance gap", "Odds ratio"),
    *("Correlation gap", "ICC gap", "Membership AUC", "Averaging", "Checks not passed"),
]


def worst(figures: Iterable[float | None]) -> float:
    return max((abs(figure) for figure in figures if figure is not None), default=math.nan)


def measure(method: str, file: Path, options: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        usage = synthweb(
            "synthesize", file, "--out", out, "--method", method, "--workers=1", *options
        )
        report = Report.model_validate_json((out / "confidential" / "report.json").read_bytes())
    utility, risk = report.utility, report.risk
    overall = [each for each in utility.moments if each.by is None]
    subgroups = [each for each in utility.moments if each.by and each.rows >= FEWEST_PEOPLE]
    odds = [each.odds_ratio for each in utility.odds if each.rows >= FEWEST_PEOPLE]
    pairs = [(each.real, each.synthetic) for each in utility.correlations]
    scores = [each for each in utility.icc if not each.level and (each.real or 0) >= 0.05]
    averaged = [each for each in risk.recoveries if each.check == "averaging"]
    gains = [(each.correlation or 0) - (each.held_out or 0) for each in averaged]
    flagged = [check for check in (*utility.checks, *risk.checks) if check.status != "pass"]
    return [
        f"`{method}`",
        f"{usage.cpu:.0f}",
        f"{usage.megabytes:.0f}",
        f"{worst(each.smd for each in overall):.3f}",
        f"{worst(each.smd for each in subgroups):.3f}",
        f"{worst(each.variance_gap for each in overall):.1%}",
        f"{math.exp(worst(math.log(ratio) for ratio in odds if ratio)):.2f}",
        f"{worst(a - b for a, b in pairs if a is not None and b is not None):.3f}",
        f"{worst(each.change for each in scores if each.group == report.groups[-1]):.1%}",
        f"{risk.membership[0].auc:.3f}" if risk.membership else "",
        f"{sum(gains) / len(gains):+.2f}" if gains else "",
        ", ".join(f"{check.title} ({check.status})" for check in flagged) or "none",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--methods", default=",".join(MethodName))
    arguments, options = parser.parse_known_args()
    methods = arguments.methods.split(",")
    print_table(HEADINGS, (measure(method, arguments.file, options) for method in methods))


if __name__ == "__main__":
    main()
