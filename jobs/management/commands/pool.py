import json
import math
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, get_args

from synthweb.engine.spec.evidence import Analysis

from ..offline import OfflineCommand
from .synthesize import names

# JSON has no infinity, and a t interval with this many degrees of freedom is the normal one.
MOST_DF = 1e9


class Command(OfflineCommand):
    help = "Fit a regression to every file of a release, and print the pooled result as JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        families = get_args(Analysis.model_fields["family"].annotation)
        add("release", type=Path, metavar="DIR/release", help="the folder with manifest.json")
        add("--outcome", metavar="COL", required=True)
        add("--terms", type=names, action="extend", metavar="COLS", help="none gives the mean")
        add("--family", choices=families, default="gaussian", help="default: gaussian")
        add("--cluster", metavar="COL", help="allow for clustering, such as in schools")
        add("--within", metavar="COL", help="a fixed effect for each value of this column")
        add("--effects", choices=("fixed", "random"), help="of each person, in longitudinal data")

    def handle(self, *, release: Path, terms: list[str] | None, **options: Any) -> None:
        from synthweb.engine.inference import pool

        chosen = {name: options[name] for name in ("outcome", "family", "cluster", "within")}
        printed = {}
        analysis = Analysis(terms=tuple(terms or ()), **chosen)
        for term, pooled in pool(release, analysis, options["effects"]).items():
            figures = {
                name: getattr(pooled, name) for name in ("estimate", "se", "df", "low", "high")
            }
            figures["df"] = min(pooled.df, MOST_DF)
            printed[term] = {
                name: None if math.isnan(figure) else figure for name, figure in figures.items()
            } | {"fallback": pooled.fallback}
            if pooled.note:
                self.stderr.write(f"{term}: {pooled.note}", str)
        self.stdout.write(json.dumps(printed, indent=2))
