"""Write the package. Nothing reaches it except through this module."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from importlib import resources
from itertools import product
from pathlib import PurePosixPath
from typing import Any

from ..evaluate.fitness import fitness_sheet
from ..evaluate.report import OVERVIEW, Overview
from ..pipeline.run import PUBLIC_USE, RELEASE, Run, file_name
from ..pipeline.store import Store
from ..plan.summary import DesignRecord
from ..privacy.statement import private_statement
from ..spec import Spec
from ..spec.packaging import FileFormat
from .codebook import codebook, codebook_table
from .csv_format import CsvWriter, as_text, csv_lines
from .formats import FORMATS, MARK, PARTLY, Format, sas_formats
from .readme import citation, example_model, readme, terms
from .statement import methods_statement
from .variables import Variable

MANIFEST_FORMAT = 1
SCRIPTS = ("pool.R", "pool.py", "pool.do")
FITNESS = "FITNESS_FOR_USE.md"
PUBLIC_FOLDER = "public_use/"
SAS_FORMATS = "sas/formats.xpt"
WRITTEN = "checksums/"
# The design's fields that each name a column.
NAMED = ("id", "time", "weight", "survey_strata", "survey_cluster")


class _Folder:
    def __init__(self, store: Store, prefix: str) -> None:
        self._store = store
        self._prefix = prefix
        self.checksums: dict[str, str] = {}

    def write(self, path: str, content: bytes | Iterable[bytes]) -> str:
        digest = hashlib.sha256()
        with self._store.write(self._prefix + path) as stream:
            for chunk in [content] if isinstance(content, bytes) else content:
                digest.update(chunk)
                stream.write(chunk)
        self.checksums[path] = digest.hexdigest()
        return self.checksums[path]


def write_files(run: Run, imputation: int) -> None:
    """One nest's CSV files, which are most of the work and can be shared among workers."""
    folder, csv = _Folder(run.store, RELEASE), CsvWriter()
    for synthesis in range(1, run.summary.design.syntheses + 1):
        parts = run.table_parts(file_name(False, imputation, synthesis))
        folder.write(_csv_path(imputation, synthesis), csv.chunks(parts))
    with run.store.write(f"{WRITTEN}{imputation}") as stream:
        stream.write(json.dumps(folder.checksums).encode())


def write_package(run: Run) -> None:
    """All that `write_files` has not written."""
    folder, design = _Folder(run.store, RELEASE), run.summary.design
    for name in run.store.names():
        if name.startswith(WRITTEN):
            with run.store.read(name) as stream:
                folder.checksums |= json.load(stream)
    extras = {}
    # The grades come from the real data, so a private package must do without them.
    if OVERVIEW in run.store.names() and not design.privacy:
        folder.write(FITNESS, fitness_sheet(run.load(OVERVIEW, Overview).fitness))
        extras[FITNESS] = "Which kinds of analysis the files support"
    if design.public_use:
        folder.checksums |= _write_public_use(run)
        extras[PUBLIC_FOLDER] = "A coarser copy, with its own documents, for wider distribution"
    nests = product(range(1, design.imputations + 1), range(1, design.syntheses + 1))
    _write_set(folder, run, run.spec, design, {n: file_name(False, *n) for n in nests}, extras)


def _write_public_use(run: Run) -> dict[str, str]:
    """A package in itself, which says nothing of the columns that it leaves out."""
    folder, design, about = (
        _Folder(run.store, RELEASE + PUBLIC_FOLDER),
        run.summary.design,
        run.spec.package,
    )
    held = next(run.table_parts(PUBLIC_USE)).names
    changes: dict[str, Any] = {key: None for key in NAMED if getattr(design, key) not in held}
    changes |= {
        "groups": tuple(name for name in design.groups if name in held),
        "public_use": False,
    }
    titled = about.model_copy(update={"title": f"{about.title}: public-use file"})
    spec = run.spec.model_copy(update={"package": titled})
    _write_set(folder, run, spec, design.model_copy(update=changes), {(1, 1): PUBLIC_USE}, {})
    return {PUBLIC_FOLDER + path: digest for path, digest in folder.checksums.items()}


def _write_set(
    folder: _Folder,
    run: Run,
    spec: Spec,
    design: DesignRecord,
    stored: Mapping[tuple[int, int], str],
    extras: Mapping[str, str],
) -> None:
    """`stored` names the run's table for each imputation and synthesis."""
    about = spec.package
    formats = [FORMATS[choice] for choice in FORMATS if choice in about.formats]
    files, variables = _write_data(folder, run, stored, formats, design)
    names = [variable.name for variable in variables]
    plans = {plan.name: plan for plan in run.summary.columns if plan.name in names}
    renamed = {other.program: other.names(names) for other in formats}
    contents = {f"{other.folder}/": other.description for other in formats}
    if FileFormat.SAS in about.formats and (labels := sas_formats(variables)):
        folder.write(SAS_FORMATS, labels)
        contents[SAS_FORMATS] = "Value labels, for PROC FORMAT CNTLIN. Those of race are raceF"

    fingerprint = folder.write("manifest.json", _manifest(about.title, design, files, variables))
    folder.write("files.csv", _file_list(design, files))
    example, contents = example_model(variables, plans), contents | dict(extras)
    folder.write("README.md", readme(about, design, files[0]["rows"], example, contents))
    folder.write("CODEBOOK.md", codebook(about.title, variables, plans, renamed))
    folder.write("codebook.csv", codebook_table(variables, plans))
    statement = private_statement if design.privacy else methods_statement
    folder.write("METHODS.md", statement(spec, design, plans))
    folder.write("TERMS.md", terms(about, design))
    folder.write("CITATION.md", citation(about, fingerprint[:12]))
    for script in SCRIPTS:
        source = resources.files(__package__) / "scripts" / script
        folder.write(f"scripts/{script}", source.read_bytes())
    sums = "".join(f"{digest}  {path}\n" for path, digest in sorted(folder.checksums.items()))
    folder.write("SHA256SUMS", sums.encode())


def _write_data(
    folder: _Folder,
    run: Run,
    stored: Mapping[tuple[int, int], str],
    formats: list[Format],
    design: DesignRecord,
) -> tuple[list[dict[str, Any]], list[Variable]]:
    files: list[dict[str, Any]] = []
    variables: dict[str, Variable] = {}
    csv = CsvWriter()
    for (imputation, synthesis), name in stored.items():
        path, rows = _csv_path(imputation, synthesis), 0
        for part in run.table_parts(name):
            rows += part.rows
            for column in part:
                if column.name not in variables:
                    variables[column.name] = Variable(column)
                variables[column.name].add(column)
        digest = folder.checksums.get(path) or folder.write(path, csv.chunks(run.table_parts(name)))
        entry = {"path": path, "imputation": imputation, "synthesis": synthesis}
        files.append(entry | {"rows": rows, "sha256": digest})
    described, mark = list(variables.values()), PARTLY if design.rule == "single" else MARK
    for other, (entry, name) in product(formats, zip(files, stored.values(), strict=True)):
        path = f"{other.folder}/{PurePosixPath(entry['path']).stem}.{other.extension}"
        folder.write(path, other.chunks(run.table_parts(name), described, mark))
    return files, described


def _csv_path(imputation: int, synthesis: int) -> str:
    return f"data/synthetic_i{imputation}_s{synthesis}.csv"


def _manifest(
    title: str, design: DesignRecord, files: list[dict[str, Any]], variables: list[Variable]
) -> bytes:
    """Columns and codes are spelled as the CSV files spell them."""
    record = design.model_dump(mode="json")
    record["groups"] = [as_text(name) for name in design.groups]
    record["by"] = [as_text(name) for name in design.by]
    for key in NAMED:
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
        include={"rule", "size_ratio", "weight", "survey_strata", "survey_cluster", "imputed_once"}
    )
    shared["person"] = design.time and design.id
    shared |= {f"group{depth}": name for depth, name in enumerate(design.groups, 1)}
    shared["inflation"] = design.inflation
    rows = [file | shared for file in files]
    return csv_lines([list(rows[0]), *(list(row.values()) for row in rows)])
