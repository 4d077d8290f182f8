"""A researcher's analysis of a release, a check of it on the real data, and a privacy preview."""

from collections.abc import Callable
from typing import Any

from synthweb.engine.inference.release import read_stored_release
from synthweb.engine.pipeline.store import Store
from synthweb.engine.plan.coarsening import coarsen
from synthweb.engine.privacy.conform import people_of
from synthweb.engine.privacy.preview import PreviewRequest, preview
from synthweb.engine.privacy.queries.answers import Result
from synthweb.engine.privacy.queries.checking import answer_check, as_in_package
from synthweb.engine.privacy.queries.codebook import CODEBOOK, Codebook, parse_codebook
from synthweb.engine.privacy.queries.framing import Framed
from synthweb.engine.privacy.queries.pooled import SyntheticFile, pool_question
from synthweb.engine.privacy.queries.requests import Check, Question
from synthweb.engine.record import Record
from synthweb.engine.spec import Spec
from synthweb.engine.table import load_table

from .names import ANSWER, KERNEL
from .profile import save_record

Progress = Callable[[str, float], None]


def work(step: str, store: Store, parameters: dict[str, Any], progress: Progress) -> None:
    with store.read(CODEBOOK) as stream:
        codebook = parse_codebook(stream.read())
    answer = {"analysis": _analyse, "check": _check, "preview": _preview}[step]
    save_record(store, ANSWER, answer(store, parameters, codebook, progress))


def _analyse(store: Store, given: dict[str, Any], codebook: Codebook, _: Progress) -> Record:
    question = Question.model_validate(given["request"])
    design, tables = read_stored_release(store, question.named)
    return pool_question(tables, design, question, codebook)


def _check(store: Store, given: dict[str, Any], codebook: Codebook, _: Progress) -> Record:
    question = Question.model_validate(given["question"])
    design, (table,) = read_stored_release(store, question.named, most_files=1)
    with store.read(KERNEL) as stream:
        kernel = coarsen(load_table(stream), Spec.model_validate(given["spec"]).columns)
    people = people_of(kernel[given["person"]] if given["person"] else None, kernel.rows)
    return answer_check(
        Check.model_validate(given["request"]),
        Result.model_validate(given["result"]),
        SyntheticFile(table, design, question, codebook),
        design,
        Framed(as_in_package(kernel, question.measured, codebook), question, codebook),
        people,
    )


def _preview(store: Store, given: dict[str, Any], codebook: Codebook, progress: Progress) -> Record:
    request = PreviewRequest.model_validate(given["request"])
    _, (table,) = read_stored_release(store, request.columns, most_files=1)
    return preview(request, table, codebook, lambda done: progress("preview", done))
