"""The README, with the combining rule that the design calls for, the citation and the terms."""

import re
from collections.abc import Mapping, Sequence

from ..plan.summary import ColumnPlan, DesignRecord, Treatment
from ..spec.packaging import Packaging
from .markdown import document, paragraphs, plain, table
from .variables import Variable

_RULES = {
    "nested": """\
Use the **nested rule** (Reiter 2004). The files form m = {m} nests, one for each imputation, of
r = {r} syntheses each. The `i` and `s` in a file's name give its nest and its place there.

    b  = variance of the m nest means of q
    w  = mean of the m within-nest variances of q
    a  = (1 + 1/m) b
    T  = {ubar} + a - w/r
    df = max(m - 1, T^2 / (a^2/(m - 1) + (w/r)^2/(m (r - 1))))

If T is not positive, use T = {ubar} + a and df = (m - 1) (1 + {ubar}/a)^2.
Rubin's rule, which most software applies, ignores the nests and gives intervals that are too wide.
""",
    "partial": """\
Use the **rule for partially synthetic data** (Reiter 2003) over the M = {files} files.

    b  = variance of the M values of q
    T  = {ubar} + b/M
    df = (M - 1) (1 + M {ubar}/b)^2
""",
    "rubin": """\
Use **Rubin's rule** (Rubin 1987) over the M = {files} files. It errs towards wide intervals here.

    b  = variance of the M values of q
    T  = {ubar} + (1 + 1/M) b
    df = (M - 1) (T / ((1 + 1/M) b))^2
""",
    "simple": """\
Use the **simple rule** (Raab, Nowok and Dibben 2018), with M = {files} and k = {k:.6g}, the rows
in a file over the rows in the real data. It holds for analyses of synthesised columns.

    T = ubar (k + 1/M)
""",
    "single": """\
There is a **single file**, in which only some values were replaced. Analyse it as you would the
real data, and multiply each squared standard error by {inflation:g} to allow for the replacement:

    T = {inflation:g} u

That is more than unchanged columns need. For a rare level of a changed column, use 2.
""",
}
_IMPUTED_ONCE = "Missing values were imputed only once, so intervals omit the error of imputation."
_SYNTHETIC = (
    "**These data are synthetic.** Values were drawn from statistical models to protect the people "
    "in the real records."
)
_PARTLY_SYNTHETIC = (
    "**These data are only partly synthetic.** Most values are real. Some that could identify "
    "people were replaced, and which ones is secret."
)
_TERMS = """\
By using these files you agree to the following.

1. You will not try to identify a person, or to learn anything about one, from these files, alone
   or joined with other data. A row that resembles someone tells nothing certain about them.
2. You will make no decision about a person, a teacher or a school from them.
3. Wherever you report results, you will say that they come from synthetic data, and cite the
   release. You will not present them as official statistics.
4. You will pass the files on only with these terms and the methods statement.
5. You will tell the publisher at once if you think that the files disclose something about someone.

The files come as they are, with no promise that a result will hold in the real data.
"""


def readme(
    about: Packaging,
    design: DesignRecord,
    rows: int,
    example: tuple[str, list[str]],
    folders: dict[str, str],
) -> bytes:
    outcome, terms = example
    files = design.imputations * design.syntheses
    contents = {
        "data/": f"{files} CSV {'file' if files == 1 else 'files'} in UTF-8",
        **folders,
        "CODEBOOK.md, codebook.csv": "Each column, its values and their labels",
        "METHODS.md": "How the files were made, and which relationships they preserve",
        "scripts/": "Load the files and pool a regression, in R, Python and Stata",
        "manifest.json, files.csv": "The design, and each file's nest and checksum",
        "SHA256SUMS": "Checksums: run `sha256sum -c SHA256SUMS`",
        "TERMS.md, CITATION.md": "The terms of use, and how to cite this release",
    }
    return document(
        f"# {plain(about.title)}",
        f"{_nature(design)} Read METHODS.md before you rely on a result.",
        paragraphs(about.description),
        "## Start here",
        f"The first file has {rows:,} rows, and CODEBOOK.md describes its columns. To fit a "
        "regression and get a valid interval, run one of these in this folder, and then put in "
        "your own outcome and terms:",
        f"    Rscript scripts/pool.R {outcome} {','.join(terms)}\n"
        f"    python scripts/pool.py {outcome} {','.join(terms)}\n"
        f'    do scripts/pool.do {outcome} "{" ".join(terms)}"',
        f"Add `binomial` for a logistic regression. {_clustering(design)}",
        "## Combining the files",
        _combining(design),
        "Where errors are clustered, use no more degrees of freedom than one file gives.",
        _IMPUTED_ONCE * design.imputed_once,
        _survey_advice(design),
        _over_time(design),
        "## Contents",
        table(["Where", "What"], contents.items()),
        "In the CSV files an empty cell is missing. Text that a spreadsheet would run as a formula "
        "has an apostrophe in front. Read codes as text to keep their leading zeros.",
        f"Questions: {plain(about.contact)}" if about.contact else "",
    )


def terms(about: Packaging, design: DesignRecord) -> bytes:
    heading = f"# Terms of use: {plain(about.title)}"
    return document(heading, _nature(design), paragraphs(about.terms) or _TERMS)


def citation(about: Packaging, fingerprint: str) -> bytes:
    """`fingerprint` tells this release from others of the same title."""
    author = " ".join(filter(None, [plain(about.publisher), f"({about.year})" * bool(about.year)]))
    parts = [author, f"*{plain(about.title)}* (synthetic data set)", f"Release {fingerprint}"]
    return document(
        "# How to cite this release",
        ". ".join(part for part in parts if part) + ". Made with synthweb.",
        "The release number is the start of the SHA-256 checksum of manifest.json.",
    )


def example_model(
    variables: Sequence[Variable], plans: Mapping[str, ColumnPlan]
) -> tuple[str, list[str]]:
    """An outcome and a term that the scripts can fit, whose names a shell takes as they are."""
    usable = [
        variable
        for variable in variables
        if plans[variable.name].treatment in (Treatment.SYNTHESISED, Treatment.KEPT)
        and re.fullmatch(r"[A-Za-z]\w{0,31}", variable.name, re.ASCII)
        and variable.empty < variable.cells / 4
    ]
    outcomes = [v.name for v in usable if v.type == "number" and len(v.shares) == len(v.codes)]
    terms = [v.name for v in usable if len(v.shares) == 2 and min(v.shares.values()) > 0.1]
    terms = [name for name in (*terms, *outcomes) if name not in outcomes[-1:]]
    return (outcomes[-1], terms[:1]) if outcomes and terms else ("OUTCOME", ["TERM1", "TERM2"])


def _over_time(design: DesignRecord) -> str:
    if not design.time:
        return ""
    keys = ", ".join(map(plain, (design.id or "", design.time, *design.by)))
    return (
        f"## Following people over time\n\nEach file has one row for each {keys}. An id stands for "
        "one synthetic person in one file: never join files on it. Paths through waves and groups "
        "that few people shared were synthesised, and the rule above allows for that. Common "
        "patterns of growth, entry, dropout and moving are kept, but not the flow of a few people "
        "from one particular group to another."
    )


def _clustering(design: DesignRecord) -> str:
    advice = "After `gaussian` or `binomial` you can name a column to cluster the errors by"
    if design.time:
        return f"Errors are clustered by person. {advice} instead."
    if design.groups:
        return f"{advice}; {plain(design.groups[-1])} is the usual choice."
    return f"{advice}."


def _nature(design: DesignRecord) -> str:
    if given := design.privacy:
        return (
            f"{_SYNTHETIC} They are differentially private, with epsilon = {given.epsilon:g} and "
            f"delta = {given.delta:g} for one {given.unit}."
        )
    return _PARTLY_SYNTHETIC if design.rule == "single" else _SYNTHETIC


def _combining(design: DesignRecord) -> str:
    if design.privacy and design.syntheses == 1:
        return "One file cannot show its own noise, so it gives estimates but **no intervals**."
    scaled = design.size_ratio != 1 and design.rule in ("nested", "partial", "rubin")
    rule = _RULES[design.rule].format(
        m=design.imputations,
        r=design.syntheses,
        files=design.imputations * design.syntheses,
        k=design.size_ratio,
        inflation=design.inflation,
        ubar="k ubar" if scaled else "ubar",
    )
    if design.rule == "single":
        return rule
    steps = (
        "Run your analysis on each file separately; never stack the files. Each gives an estimate "
        "q and its squared standard error u. Report qbar, the mean of q, with the interval "
        "qbar ± t(df) √T, where ubar is the mean of u.\n\n"
    )
    ratio = f"\nHere k = {design.size_ratio:.6g}, the rows in a file over those in the real data."
    return steps + rule + ratio * scaled


def _survey_advice(design: DesignRecord) -> str:
    advice = {
        "Weight every estimate by": design.weight,
        "The survey's strata are in": design.survey_strata,
        "Its clusters are in": design.survey_cluster,
    }
    sentences = [f"{words} {plain(name)}." for words, name in advice.items() if name]
    return " ".join([*sentences, "The scripts allow for this."]) if sentences else ""
