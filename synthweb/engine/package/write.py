"""Write the package. Nothing reaches it except through this module."""

import hashlib
import json
from collections.abc import Iterable
from importlib import resources
from typing import Any

from ..evaluate.fitness import fitness_sheet
from ..evaluate.report import OVERVIEW, Overview
from ..pipeline.run import RELEASE, Run
from ..plan.summary import DesignRecord
from .codebook import codebook, codebook_table
from .csv_format import as_text, csv_chunks, csv_lines
from .formats import FORMATS
from .readme import citation, readme, terms
from .statement import methods_statement
from .variables import Variable

MANIFEST_FORMAT = 1
SCRIPTS = ("pool.R", "pool.py", "pool.do")


class _Folder:
    def __init__(self, run: Run) -> None:
        self._store = run.store
        self.checksums: dict[str, str] = {}

    def write(self, path: str, content: bytes | Iterable[bytes]) -> str:
        digest = hashlib.sha256()
        with self._store.write(RELEASE + path) as stream:
            for chunk in [content] if isinstance(content, bytes) else content:
                digest.update(chunk)
                stream.write(chunk)
        self.checksums[path] = digest.hexdigest()
        return self.checksums[path]


def write_package(run: Run) -> None:
    folder, about, design = _Folder(run), run.spec.package, run.summary.design
    formats = [FORMATS[choice] for choice in FORMATS if choice in about.formats]
    files: list[dict[str, Any]] = []
    variables: list[Variable] = []
    renamed: dict[str, dict[str, str]] = {}
    for file in run.files():
        stem = f"synthetic_i{file.imputation}_s{file.synthesis}"
        path = f"data/{stem}.csv"
        files.append(
            {"path": path, "imputation": file.imputation, "synthesis": file.synthesis}
            | {"rows": file.table.rows, "sha256": folder.write(path, csv_chunks(file.table))}
        )
        variables = variables or [Variable(column) for column in file.table]
        for variable in variables:
            variable.add(file.table[variable.name])
        for other in formats:
            folder.write(f"{other.folder}/{stem}.{other.extension}", other.write(file.table))
            renamed[other.program] = other.names(file.table.names)

    released = {variable.name for variable in variables}
    plans = {plan.name: plan for plan in run.summary.columns if plan.name in released}
    folders = {f"{other.folder}/": other.description for other in formats}
    fingerprint = folder.write("manifest.json", _manifest(about.title, design, files, variables))
    folder.write("files.csv", _file_list(design, files))
    folder.write("README.md", readme(about, design, files[0]["rows"], folders))
    folder.write("CODEBOOK.md", codebook(about.title, variables, plans, renamed))
    folder.write("codebook.csv", codebook_table(variables, plans))
    folder.write("METHODS.md", methods_statement(run.spec, design, plans))
    if OVERVIEW in run.store.names():
        folder.write("FITNESS_FOR_USE.md", fitness_sheet(run.load(OVERVIEW, Overview).fitness))
    folder.write("TERMS.md", terms(about))
    folder.write("CITATION.md", citation(about, fingerprint[:12]))
    for script in SCRIPTS:
        source = resources.files(__package__) / "scripts" / script
        folder.write(f"scripts/{script}", source.read_bytes())
    sums = "".join(f"{digest}  {path}\n" for path, digest in sorted(folder.checksums.items()))
    folder.write("SHA256SUMS", sums.encode())


def _manifest(
    title: str, design: DesignRecord, files: list[dict[str, Any]], variables: list[Variable]
) -> bytes:
    """Columns and codes are spelled as the CSV files spell them."""
    record = design.model_dump(mode="json")
    record["groups"] = [as_text(name) for name in design.groups]
    for key in ("id", "weight", "survey_strata", "survey_cluster"):
        record[key] = record[key] and as_text(record[key])
    columns = [
        {"name": as_text(variable.name), "type": variable.type}
        | {"codes": [as_text(code) for code in variable.codes]}
        | ({"date_format": variable.date_format} if variable.date_format else {})
        for variable in variables
    ]
    manifest = {"format": MANIFEST_FORMAT, "title": title, "synthetic": True, "design": record}
    manifest |= {"files": files, "columns": columns}
    return (json.dumps(manifest, indent=2, ensure_ascii=False) + "\n").encode()


def _file_list(design: DesignRecord, files: list[dict[str, Any]]) -> bytes:
    """The manifest as a table, for Stata and base R, which read no JSON."""
    shared = design.model_dump(
        include={"rule", "size_ratio", "weight", "survey_strata", "survey_cluster"}
    )
    shared |= {f"group{depth}": name for depth, name in enumerate(design.groups, 1)}
    rows = [file | shared for file in files]
    return csv_lines([list(rows[0]), *(list(row.values()) for row in rows)])
