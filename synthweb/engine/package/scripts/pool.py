"""Fit a regression to every synthetic file and combine the results by the release's rule.

    python scripts/pool.py OUTCOME TERM1,TERM2 [gaussian|binomial] [CLUSTER]

It needs pandas and statsmodels. Weights, strata and clusters in the design are applied; CLUSTER,
such as the school column, replaces the design's strata and clusters. People who are followed over
time are clusters by default.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats

RELEASE = Path(__file__).resolve().parent.parent
MANIFEST = json.loads((RELEASE / "manifest.json").read_text("utf-8"))
DESIGN = MANIFEST["design"]
if DESIGN["time"] and not DESIGN["survey_cluster"]:
    DESIGN["survey_cluster"] = DESIGN["id"]


def load_files(names: set[str] | None = None) -> list[pd.DataFrame]:
    """A data frame for each file. Codes such as -8 become missing, and dates days since 1970."""
    columns = [column for column in MANIFEST["columns"] if not names or column["name"] in names]
    text = {"usecols": [c["name"] for c in columns], "dtype": str, "keep_default_na": False}
    frames = []
    for file in MANIFEST["files"]:
        frame = pd.read_csv(RELEASE / file["path"], **text)
        for column in columns:
            values = frame[column["name"]]
            values = values.mask(values.isin(["", *column["codes"]]))
            if column["type"] == "date":
                since = pd.to_datetime(values, format=column["date_format"]) - pd.Timestamp(0)
                values = since / pd.Timedelta(days=1)
            frame[column["name"]] = values.astype(float) if column["type"] == "number" else values
        frames.append(frame)
    return frames


def levels_of(frames: list[pd.DataFrame], name: str) -> list:
    levels = pd.concat([frame[name] for frame in frames]).dropna().drop_duplicates().sort_values()
    return list(levels.sort_values(key=lambda v: pd.to_numeric(v, errors="coerce"), kind="stable"))


def units(frame: pd.DataFrame, name: str | None) -> pd.Series | None:
    """A school's code may be unique only within its district."""
    groups = DESIGN["groups"]
    if name not in frame:
        return None
    names = groups[: groups.index(name) + 1] if name in groups else [name]
    return frame.groupby(names, dropna=False).ngroup()


def fit(frame: pd.DataFrame, y: pd.Series, x: pd.DataFrame, logit: bool, by: str | None) -> tuple:
    """One file's estimates, their variances and their degrees of freedom."""
    weighted = DESIGN["weight"] in frame
    weights = frame[DESIGN["weight"]].fillna(0) if weighted else pd.Series(1.0, frame.index)
    own = by is not None and by != DESIGN["survey_cluster"]
    strata = None if own else units(frame, DESIGN["survey_strata"])
    clusters = units(frame, by if own else DESIGN["survey_cluster"])
    used = x.notna().all(axis=1) & y.notna() & (weights > 0)
    x, y, weights = x[used], y[used], weights[used] / weights.mean()
    if np.linalg.matrix_rank(x) < x.shape[1]:
        sys.exit("In one file a term is constant, or a combination of the others.")
    family = sm.families.Binomial() if logit else sm.families.Gaussian()
    model = sm.GLM(y, x, family=family, var_weights=weights).fit(tol=1e-12)
    df = len(y) - x.shape[1]
    if not weighted and strata is None and clusters is None:
        return model.params, model.bse**2, np.inf if logit else df

    # Linearisation. Rows outside the analysis still count towards their stratum and cluster.
    bread = np.linalg.inv(x.T @ x.mul(weights * family.variance(model.mu), axis=0))
    influence = (x @ bread).mul(weights * (y - model.mu), axis=0).reindex(frame.index, fill_value=0)
    keys = [frame.index * 0 if strata is None else strata]
    totals = influence.groupby([*keys, frame.index if clusters is None else clusters]).sum()
    by_stratum = totals.groupby(level=0)
    size = by_stratum[0].transform("size")
    centred = totals - by_stratum.transform("mean").mul(size > 1, axis=0)
    variances = (centred**2).mul(size / np.maximum(size - 1, 1), axis=0).sum().to_numpy()
    return model.params, variances * (len(y) - 1) / df, min(df, len(totals) - by_stratum.ngroups)


def combine(q: np.ndarray, u: np.ndarray, df: float) -> tuple[float, float]:
    """The total variance and degrees of freedom of the mean of q. README.md gives the formulas."""
    rule, m, r, k = (DESIGN[key] for key in ("rule", "imputations", "syntheses", "size_ratio"))
    if rule in ("single", "simple"):
        return u.mean() * (DESIGN["inflation"] if rule == "single" else k + 1 / len(q)), df
    if len(q) == 1:
        return np.nan, np.nan
    ubar, b = k * u.mean(), np.var(q - q[0], ddof=1)
    if b == 0:
        return ubar, df
    if rule == "partial" or (rule == "nested" and m == 1):
        return ubar + b / len(q), (len(q) - 1) * (1 + len(q) * ubar / b) ** 2
    if rule == "rubin" or r == 1:
        total = ubar + (1 + 1 / len(q)) * b
        small_sample = (df + 3) / (df * (df + 1) * ubar / total) if np.isfinite(df) else 0
        return total, 1 / ((1 - ubar / total) ** 2 / (len(q) - 1) + small_sample)
    nests = q.reshape(m, r)
    a, w = (1 + 1 / m) * nests.mean(axis=1).var(ddof=1), nests.var(axis=1, ddof=1).mean() / r
    if ubar + a - w <= 0:
        print("A variance was not positive, so its conservative form is used.", file=sys.stderr)
        return ubar + a, (m - 1) * (1 + ubar / a) ** 2
    return ubar + a - w, max(m - 1, (ubar + a - w) ** 2 / (a**2 / (m - 1) + w**2 / (m * (r - 1))))


def pool(outcome: str, terms: list[str], family: str, cluster: str | None) -> pd.DataFrame:
    design = [DESIGN[key] for key in ("weight", "survey_strata", "survey_cluster")]
    frames = load_files({outcome, *terms, cluster or outcome, *design, *DESIGN["groups"]})
    logit = family == "binomial"
    if unknown := {outcome, *terms, cluster or outcome} - set(frames[0]):
        sys.exit(f"There is no column called {', '.join(sorted(unknown))}.")
    levels = {t: levels_of(frames, t) for t in terms if frames[0][t].dtype != float}
    outcomes = levels_of(frames, outcome) if logit else []
    if len(outcomes) != 2 if logit else frames[0][outcome].dtype != float:
        sys.exit("The outcome must hold numbers, or two values for the binomial family.")

    def indicator(values: pd.Series, level: object) -> pd.Series:
        return (values == level).astype(float).where(values.notna())

    fits = []
    for frame in frames:
        x = pd.DataFrame({"Intercept": 1.0}, frame.index)
        for term in terms:
            if term not in levels:
                x[term] = frame[term]
            for level in levels.get(term, [])[1:]:
                x[f"{term}[{level}]"] = indicator(frame[term], level)
        y = indicator(frame[outcome], outcomes[1]) if logit else frame[outcome]
        fits.append(fit(frame, y, x, logit, cluster))
    q, u, dfs = (np.array(part) for part in zip(*fits, strict=True))
    total, df = np.array([combine(q[:, j], u[:, j], dfs.min()) for j in range(q.shape[1])]).T
    if cluster or DESIGN["survey_cluster"] in frames[0]:
        df = np.minimum(df, dfs.min())
    table = pd.DataFrame({"estimate": q.mean(axis=0), "se": np.sqrt(total), "df": df}, x.columns)
    margin = stats.t.ppf(0.975, df) * table.se
    return table.assign(low=table.estimate - margin, high=table.estimate + margin)


if __name__ == "__main__":
    if not 3 <= len(sys.argv) <= 5 or sys.argv[3:4] not in ([], ["gaussian"], ["binomial"]):
        sys.exit(__doc__)
    family = sys.argv[3] if len(sys.argv) > 3 else "gaussian"
    cluster = sys.argv[4] if len(sys.argv) > 4 else None
    if DESIGN["imputed_once"]:
        print("Values were imputed only once, so intervals omit that error.", file=sys.stderr)
    pooled = pool(sys.argv[1], sys.argv[2].split(","), family, cluster)
    print(pooled.to_csv(index_label="term", float_format="%.8g"), end="")
