"""Read the columns that an analysis needs from an unpacked release."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv
from pydantic import BaseModel, ValidationError

from ..errors import InputError, Problem
from ..pipeline.store import Store
from ..plan.summary import DesignRecord
from ..table import BLANK, CategoryColumn, Column, NumberColumn, Table
from ..table.columns import SECONDS_PER_DAY

FORMAT = 1


class _File(BaseModel):
    path: str
    imputation: int
    synthesis: int
    rows: int


class _Column(BaseModel):
    name: str
    type: str
    codes: tuple[str, ...] = ()
    date_format: str | None = None


class _Manifest(BaseModel):
    format: int
    design: DesignRecord
    files: list[_File]
    columns: list[_Column]


def read_release(folder: Path, names: Iterable[str]) -> tuple[DesignRecord, list[Table]]:
    """Columns are typed by the manifest, so that every file is read alike."""
    if (folder / "release" / "manifest.json").is_file():
        folder = folder / "release"
    manifest = _read_manifest(folder)
    files, columns = _wanted(manifest, names)
    return manifest.design, [_read_file(_path_of(folder, file), file, columns) for file in files]


def read_stored_release(
    store: Store, names: Iterable[str], most_files: int | None = None
) -> tuple[DesignRecord, list[Table]]:
    """As `read_release`, from a package of our own. A panel's ids come too."""
    with store.read("manifest.json") as stream:
        manifest = _Manifest.model_validate_json(stream.read())
    design, tables = manifest.design, []
    files, columns = _wanted(manifest, [*names, design.id] if design.time and design.id else names)
    for file in files[:most_files]:
        with store.read(file.path) as stream:
            tables.append(_read_file(pa.BufferReader(stream.read()), file, columns))
    return design, tables


def _wanted(manifest: _Manifest, names: Iterable[str]) -> tuple[list[_File], list[_Column]]:
    design, listed = manifest.design, {column.name: column for column in manifest.columns}
    names = list(names)
    if unknown := [name for name in names if name not in listed]:
        raise InputError(Problem(f"The release has no column called “{name}”.") for name in unknown)
    needed = (*names, *design.groups, design.weight, design.survey_strata, design.survey_cluster)
    person = design.time and design.id
    columns = [listed[name] for name in dict.fromkeys((*needed, person)) if name in listed]
    files = sorted(manifest.files, key=lambda file: (file.imputation, file.synthesis))
    if len({(file.imputation, file.synthesis) for file in files}) != (
        design.imputations * design.syntheses
    ):
        raise InputError("manifest.json does not list one file for each imputation and synthesis.")
    return files, columns


def _read_manifest(folder: Path) -> _Manifest:
    path = folder / "manifest.json"
    if not path.is_file():
        raise InputError(f"{folder} is not an unpacked release: it has no manifest.json.")
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise InputError("This release was made by a later version of synthweb.")
        return _Manifest.model_validate(content)
    except (ValidationError, json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
        raise InputError("manifest.json is damaged.") from None


def _path_of(folder: Path, file: _File) -> Path:
    path = (folder / file.path).resolve()
    if not path.is_relative_to(folder.resolve()) or not path.is_file():
        raise InputError(f"{file.path} is not in the release. Every file is needed for pooling.")
    return path


def _read_file(path: Path | IO[bytes], file: _File, columns: list[_Column]) -> Table:
    options = csv.ConvertOptions(
        include_columns=[column.name for column in columns],
        column_types={column.name: pa.string() for column in columns},
        null_values=[""],
        strings_can_be_null=True,
    )
    try:
        cells = csv.read_csv(path, None, csv.ParseOptions(newlines_in_values=True), options)
        table = Table(_typed(cells[column.name].combine_chunks(), column) for column in columns)
    except pa.ArrowException:
        raise InputError(f"{file.path} does not match the manifest. Unpack it again.") from None
    if table.rows != file.rows:
        raise InputError(
            f"{file.path} has {table.rows:,} rows, not {file.rows:,}. Unpack it again."
        )
    return table


def _typed(text: pa.Array, column: _Column) -> Column:
    if column.type not in ("number", "date"):
        encoded = text.dictionary_encode()
        return CategoryColumn(
            name=column.name,
            codes=encoded.indices.fill_null(BLANK).to_numpy(),
            levels=tuple(encoded.dictionary.to_pylist()),
            missing_codes=column.codes,
        )
    codes = pc.index_in(text, pa.array(column.codes, pa.string()))
    text = pc.if_else(codes.is_null(), text, None)
    if column.date_format:
        seconds = pc.strptime(text, column.date_format, "s").cast(pa.int64())
        values = seconds.to_numpy(zero_copy_only=False) / SECONDS_PER_DAY
    else:
        values = text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return NumberColumn(
        name=column.name,
        values=np.asarray(values, float),
        codes=codes.fill_null(BLANK).to_numpy(),
        levels=column.codes,
    )
