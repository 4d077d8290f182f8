"""Two-way error, time and memory of the private methods on NIST's ACS excerpt, beside a peer.

python -m benchmarks.privacy_scores ACS.csv DICTIONARY.json [--peer PYTHON_WITH_DPMM]
"""

import argparse
import json
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from .timing import print_table, synthweb, timed

BINS = 20


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def domain_from(dictionary, real):
    """The dictionary lacks the industry codes, so the file's stand in for the public list."""
    domain = {}
    for name in real:
        values = dictionary[name].get("values") or sorted(set(real[name]))
        codes = [value for value in values if value not in ("min", "max")]
        bounded = "min" in values
        domain[name] = (
            {"min": values["min"], "max": values["max"], "codes": codes} if bounded else codes
        )
    return domain


def binned(frame, real, domain):
    """Numbers in up to 20 bins of equal real mass. Codes such as "N" stay apart."""
    frame = frame.copy()
    for name, bounds in domain.items():
        if isinstance(bounds, dict):
            ours, theirs = (
                pd.to_numeric(each[name].mask(each[name].isin(bounds["codes"])), errors="coerce")
                for each in (real, frame)
            )
            cuts = np.unique(ours.quantile(np.arange(1, BINS) / BINS, interpolation="lower"))
            bins = np.char.add("bin ", np.searchsorted(cuts, theirs).astype(str))
            frame[name] = frame[name].where(theirs.isna(), bins)
    return frame


def two_way_error(real, synthetic):
    """The mean total variation distance of all two-way tables."""
    codes = {name: pd.factorize(pd.concat([real[name], synthetic[name]]))[0] for name in real}
    signed = np.repeat([1 / len(real), -1 / len(synthetic)], [len(real), len(synthetic)])
    cells = (codes[a] * (codes[b].max() + 1) + codes[b] for a, b in combinations(real, 2))
    return np.mean([np.abs(np.bincount(cell, signed)).sum() / 2 for cell in cells])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("dictionary", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--peer-steps", type=int, default=5000, help="its own default")
    parser.add_argument("--methods", nargs="*", default=["mst", "aim", "privbayes", "histogram"])
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    real = read(options.data)
    domain = domain_from(json.loads(options.dictionary.read_text()), real)
    target = binned(real, real, domain)
    shuffled = pd.DataFrame({name: np.random.permutation(target[name]) for name in target})
    independent = two_way_error(target, shuffled)
    print(f"Independent columns score {1000 * (1 - independent):.0f}.\n")

    def ours(method, epsilon, folder):
        (folder / "domain.json").write_text(json.dumps(domain))
        settings = ["--method", method, "--epsilon", epsilon, "--domain", folder / "domain.json"]
        settings += ["--syntheses", 1, "--workers", 1, "--out", folder]
        usage = synthweb("synthesize", options.data, *settings)
        return usage, binned(read(folder / "release/data/synthetic_i1_s1.csv"), real, domain)

    def peer(method, epsilon, folder):
        """It is given the very bins that it is scored on, at no cost in privacy."""
        target.to_csv(folder / "in.csv", index=False)
        script = Path(__file__).with_name("privacy_peer.py")
        files = folder / "in.csv", folder / "out.csv"
        usage = timed(options.peer, "-P", script, *files, epsilon, options.peer_steps)
        return usage, read(folder / "out.csv")

    def row(name, tool, epsilon):
        runs = []
        for _ in range(options.repeats):
            with tempfile.TemporaryDirectory() as folder:
                usage, synthetic = tool(name, epsilon, Path(folder))
            runs.append((two_way_error(target, synthetic), usage.cpu, usage.megabytes))
        (error, cpu, megabytes), scores = np.mean(runs, axis=0), 1000 * (1 - np.array(runs)[:, 0])
        score = f"{scores.mean():.0f} ({scores.min():.0f} to {scores.max():.0f})"
        return [
            name,
            str(epsilon),
            score,
            f"{error / independent:.2f}",
            f"{cpu:.1f}",
            f"{megabytes:.0f}",
        ]

    tools = dict.fromkeys(options.methods, ours) | ({"dpmm MST": peer} if options.peer else {})
    print_table(
        ["Method", "Epsilon", "K-marginal score", "Error over independent", "CPU s", "Peak MB"],
        (row(name, tool, epsilon) for name, tool in tools.items() for epsilon in (1, 10)),
    )


if __name__ == "__main__":
    main()
