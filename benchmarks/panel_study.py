"""The simulation of Rashid, Drechsler and Mitra (2021), through the engine.

    python -m benchmarks.panel_study [SETTING ...] [--runs 1000] [--only wide fe1 ...] [--log FILE]

Each run samples 1,000 people in 5 waves from y = effect + z + noise, makes ten files with each
synthesiser, and pools a fixed- and a random-effects fit. As in the paper, z is kept, which takes a
minimum size of 1, and WIDE is linear. The row `default` is the product as it comes: z is
synthesised too, by the multilevel method. In the setting `omitted`, effects correlate with z.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from synthweb.engine.inference import combine
from synthweb.engine.panel.nest import PanelNest
from synthweb.engine.pipeline.local import run_locally
from synthweb.engine.pipeline.run import Run, SyntheticFile
from synthweb.engine.pipeline.steps import Stage
from synthweb.engine.pipeline.store import Store
from synthweb.engine.plan.summary import DesignRecord
from synthweb.engine.spec import Design, Spec, parse_spec
from synthweb.engine.table import NumberColumn, Table

from .timing import print_table

PEOPLE, WAVES, FILES, SLOPE = 1000, 5, 10, 1.0
ROWS = ("ign", "lsdv", "fe1", "fe2", "re", "hyb", "wide", "default")
ONE_FILE = DesignRecord(design=Design.PARTIAL, rule="single", imputations=1, syntheses=1)


@dataclass(frozen=True)
class Setting:
    """`omitted` is the effects' slope on the lasting part of z."""

    between: float
    within: float
    omitted: float = 0


SETTINGS = {"A": Setting(4, 4), "B": Setting(0.5, 7.5), "omitted": Setting(3, 4, omitted=1)}


class Unsaved(Run):
    """Writing and reading the files would take a third of the time."""

    def __init__(self, spec: Spec, seed: int, store: Store) -> None:
        super().__init__(spec, seed, store)
        self.tables: list[Table] = []

    def save_file(self, file: SyntheticFile, *, control: bool = False) -> None:
        self.tables.append(file.table)


def simulate(setting: Setting, rng: np.random.Generator, people: int = PEOPLE) -> pd.DataFrame:
    lasting = rng.normal(size=(people, 1))
    z = lasting + rng.normal(size=(people, WAVES))
    effects = rng.normal(12.5 + setting.omitted * lasting, np.sqrt(setting.between))
    y = rng.normal(effects + SLOPE * z, np.sqrt(setting.within))
    person, wave = np.indices(z.shape).reshape(2, -1)
    return pd.DataFrame({"id": person, "wave": wave, "z": z.ravel(), "y": y.ravel()}).round(4)


def spec_of(row: str) -> Spec:
    settings = {"id": "id", "imputations": 1, "syntheses": FILES, "panel": {"time": "wave"}}
    if row != "default":
        settings["panel"] = {"time": "wave", "synthesiser": row}
        settings |= {"method": "parametric", "minimum_size": 1, "columns": {"z": {"role": "keep"}}}
    return parse_spec(settings)


def one_run(setting: str, rows: list[str], seed: int) -> Iterator[dict]:
    """The published synthesisers differ in nothing that is planned, so they share one plan."""
    frame = simulate(SETTINGS[setting], np.random.default_rng([seed, *setting.encode()]))
    kernel = Table(NumberColumn(name=n, values=frame[n].to_numpy(float), decimals=4) for n in frame)
    stores: dict[bool, Store] = {}
    for row in rows:
        files, design = [kernel], ONE_FILE
        if row != "none":
            spec, kind = spec_of(row), row == "default"
            if kind not in stores:
                stores[kind] = run_locally(kernel, spec, seed, skip=set(Stage) - {Stage.PLAN}).store
            run = Unsaved(spec, seed, stores[kind])
            PanelNest(run, 1, False, lambda stage, done: None).make()
            files, design = run.tables, run.summary.design
        yield {"setting": setting, "row": row, "seed": seed} | pooled(files, design)


def pooled(files: list[Table], design: DesignRecord) -> dict[str, float]:
    fits = np.array([fit(*(f[n].values.reshape(-1, WAVES) for n in "zy")) for f in files])
    found = {"within": fits[:, 4].mean(), "between": fits[:, 5].mean()}
    for model, place in (("FE", 0), ("RE", 2)):
        slope = combine(fits[:, place], fits[:, place + 1], design)
        found |= {f"{model} estimate": slope.estimate, f"{model} variance": slope.se**2}
        found |= {f"{model} length": slope.high - slope.low}
        found |= {f"{model} covers": float(slope.low <= SLOPE <= slope.high)}
    return found


def fit(z: np.ndarray, y: np.ndarray) -> tuple[float, ...]:
    """Each model's slope and its variance, then the variances within and between people.

    Arrays are people by waves. The random-effects estimator is Swamy and Arora's.
    """

    def regress(swept: float, freedom: int) -> tuple[float, float, float]:
        x, w = (v - swept * v.mean(axis=1, keepdims=True) - (1 - swept) * v.mean() for v in (z, y))
        slope = (x * w).sum() / (x * x).sum()
        scale = ((w - slope * x) ** 2).sum() / freedom
        return slope, scale / (x * x).sum(), scale

    *fixed, within = regress(1, y.size - len(y) - 1)
    means = np.cov(z.mean(axis=1), y.mean(axis=1), ddof=2)
    between = max(means[1, 1] - means[0, 1] ** 2 / means[0, 0] - within / WAVES, 0)
    random = regress(1 - np.sqrt(within / (within + WAVES * between)), y.size - 2)[:2]
    return (*fixed, *random, within, between)


def summarise(results: pd.DataFrame) -> Iterator[list[str]]:
    for (setting, row), found in results.groupby(["setting", "row"], sort=False):
        real = results[(results.setting == setting) & (results.row == "none")]
        mean, cells = found.mean(numeric_only=True), [setting, row, f"{len(found):,}"]
        for model in ("FE", "RE"):
            ratio = mean[f"{model} variance"] / found[f"{model} estimate"].var()
            length = mean[f"{model} length"] / real[f"{model} length"].mean()
            cells.append(f"{ratio:.2f}/{length:.2f}/{100 * mean[f'{model} covers']:.1f}")
        slopes = f"{mean['FE estimate']:.3f}, {mean['RE estimate']:.3f}"
        yield [*cells, f"{mean['within']:.2f}, {mean['between']:.2f}", slopes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*", default=list(SETTINGS))
    parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--log", type=Path, help="keeps each run's results, to resume from")
    options = parser.parse_args()
    threadpool_limits(1)
    log = options.log
    results = list(map(json.loads, log.read_text().splitlines())) if log and log.exists() else []
    done = {(each["setting"], each["row"], each["seed"]) for each in results}
    for seed, setting in product(range(options.runs), options.settings):
        if rows := [row for row in ("none", *options.only) if (setting, row, seed) not in done]:
            results += (new := list(one_run(setting, rows, seed)))
            if log:
                with log.open("a") as stream:
                    stream.writelines(json.dumps(each) + "\n" for each in new)
    headings = ["Setting", "Synthesis", "Runs", "FE", "RE", "Within, between", "FE, RE slope"]
    print_table(headings, summarise(pd.DataFrame(results)))


if __name__ == "__main__":
    main()
