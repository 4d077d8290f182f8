"""The methods statement of a private release. It depends on the spec alone."""

from collections.abc import Iterable

from ..package.markdown import bullets, document, listing, plain, table
from ..plan.summary import DesignRecord
from ..spec import Spec
from ..spec.privacy import Bounds, ColumnDomain, Guarantee, PrivateMethod
from ..wording import counted
from .accounting import rho_for

# What each method is, what it keeps, and what it loses.
_METHODS = {
    PrivateMethod.HISTOGRAM: (
        "a noisy histogram of all the columns at once",
        "Relationships among all the columns, in coarse groups of their values.",
        "Relationships within those groups. The more columns there are, the coarser the groups.",
    ),
    PrivateMethod.PRIVBAYES: (
        "PrivBayes (Zhang and others 2017)",
        "How each column depends on one or two others, chosen for their strength.",
        "Every other relationship, except as it follows from those.",
    ),
    PrivateMethod.MST: (
        "MST (McKenna, Miklau and Sheldon 2021)",
        "The strongest two-way tables that link all the columns in a tree.",
        "Every other two-way table, except as it follows from those, and all interactions.",
    ),
    PrivateMethod.AIM: (
        "AIM (McKenna and others 2022)",
        "As many two-way tables as the budget could measure well, the most informative first.",
        "Weak two-way relationships, and interactions among three or more columns.",
    ),
}
_OUTSIDE = (
    "**Any other release about the same people that is not differentially private**, such as "
    "published tables or other synthetic files. This guarantee does not protect what those reveal.",
    "Other private releases and answers about the same people. Their rho adds to this one.",
    "The column names and the domain below, which the publisher treats as public knowledge.",
    "How the data were read and prepared, and the publisher's choice of settings and decision to "
    "release, which may have followed a look at the real data.",
    "What is true of people in general. The files are meant to reveal that.",
)
MOST_LISTED = 30


def private_statement(spec: Spec, design: DesignRecord, released: Iterable[str]) -> bytes:
    assert spec.privacy and design.privacy
    name, kept, lost = _METHODS[design.privacy.method]
    domain = spec.privacy.domain
    rows = ([plain(n), _described(domain[n])] for n in released if n != design.id)
    return document(
        f"# Methods: {plain(spec.package.title)}",
        "## Design",
        f"The files are **fully synthetic** and **differentially private**. They were made by "
        f"{name}. Each is drawn from its own model, fitted to its own noisy counts. The number of "
        "rows is a noisy count too. Nothing was imputed: an empty cell is a value like any other.",
        "## The guarantee",
        _guarantee(design.privacy, design.syntheses),
        "## What lies outside the guarantee",
        bullets(_OUTSIDE),
        "## The public domain",
        "A number beyond its bounds counted as the nearer bound, and any other value that is not "
        "listed counted as empty. A listed value need not occur in the real data.",
        table(["Column", "Values"], rows),
        "## Relationships that are preserved",
        bullets(["Each column's distribution, up to the noise.", kept]),
        "## Relationships that are not preserved",
        bullets(
            [
                lost,
                "Rules between columns. A row may combine values that no real person could.",
                "Rare values, small groups, and clustering in schools or other groups.",
                "Relationships with outside data joined later, and anything about one person.",
            ]
        ),
        "Pooled intervals include the noise, but not the bias from relationships that the model "
        "leaves out. Confirm an important finding on the real data, through the publisher.",
    )


def _guarantee(guarantee: Guarantee, files: int) -> str:
    rho = rho_for(guarantee.epsilon, guarantee.delta)
    unit = "**one row**. Someone who has several rows is protected less"
    if guarantee.unit == "person":
        unit = (
            f"**one person**, who contributes at most {counted(guarantee.rows_per_person, 'row')}"
        )
    return (
        f"Taken together, the files satisfy differential privacy with **epsilon = "
        f"{guarantee.epsilon:g}** and **delta = {guarantee.delta:g}**, for adding or removing "
        f"{unit}. Whatever anyone concludes from the files, they would have been nearly as likely "
        f"to conclude it without that {guarantee.unit}; a smaller epsilon makes the two closer.\n\n"
        f"In zero-concentrated terms the total is rho = {rho:.6g}, shared equally by "
        f"{counted(files, 'file')}. Noise and selection came from OpenDP's discrete Gaussian and "
        "noisy-max mechanisms, which take no seed."
    )


def _described(domain: ColumnDomain) -> str:
    if isinstance(domain, Bounds):
        return " to ".join(domain.spelled) + f", or {listing(domain.codes)}" * bool(domain.codes)
    return listing(domain) if len(domain) <= MOST_LISTED else f"{len(domain):,} levels"
