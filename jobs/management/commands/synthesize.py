import os
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from synthweb.engine.spec import Design, MethodName, Role, Spec, parse_spec
from synthweb.engine.spec.files import read_settings
from synthweb.engine.spec.panel import Panel, Synthesiser
from synthweb.engine.spec.privacy import PrivateMethod, parse_domain
from synthweb.engine.wording import counted

from ..offline import OfflineCommand

BAR = "{desc:<12}{percentage:3.0f}% |{bar:30}| {elapsed}, {remaining} left"
SETTINGS = (
    *("id", "groups", "weight", "survey_strata", "survey_cluster"),
    *("method", "design", "imputations", "syntheses", "minimum_size", "rows"),
)
ROLES = {"keep": Role.KEEP, "drop": Role.DROP, "auxiliary": Role.AUXILIARY}


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def natural(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("must be a whole number that is not negative")
    return int(text)


class Command(OfflineCommand):
    help = "Impute and synthesise a file. Writes DIR/release to hand out, and DIR/confidential."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path, metavar="FILE")
        add("--out", type=Path, metavar="DIR", required=True)
        add("--spec", type=Path, metavar="FILE.toml", help="any setting; options here override it")
        add("--id", metavar="COL", help="the column that gets fresh ids")
        add("--time", metavar="COL", help="the year or wave, to follow each --id over time")
        add("--by", type=names, action="extend", metavar="COLS", help="further row keys: subject")
        add("--waves", type=names, metavar="VALUES", help="the times in order: K,1,2,3")
        add(
            "--synthesiser", choices=[s.value for s in Synthesiser], help="over time; default: wide"
        )
        add("--groups", type=names, metavar="COLS", help="outermost first: district,school")
        for option, meaning in (
            ("--keep", "released unchanged"),
            ("--drop", "left out"),
            ("--auxiliary", "that inform the models and are never released"),
            ("--keys", "that an intruder may know"),
            ("--sensitive", "that an intruder may want"),
        ):
            add(option, type=names, action="extend", metavar="COLS", help=f"columns {meaning}")
        add("--weight", metavar="COL", help="the survey weight")
        add("--survey-strata", metavar="COL")
        add("--survey-cluster", metavar="COL")
        methods = [name.value for name in (*MethodName, *PrivateMethod)]
        add("--method", choices=methods, help="default: multilevel; the last four are private")
        add("--epsilon", type=float, help="the privacy budget of all the files together")
        add("--delta", type=float, help="default: 1e-9")
        add("--domain", type=Path, metavar="FILE.json", help="the public levels and bounds")
        add("--rows-per-person", type=int, metavar="N", help="the most for one --id; default: 1")
        add("--design", choices=[design.value for design in Design], help="default: partial")
        add("--rows", type=int, metavar="N", help="rows in each file of a full synthesis")
        add("--imputations", type=int, metavar="N", help="default: 5")
        add("--syntheses", type=int, metavar="N", help="for each imputation; default: 4")
        add("--minimum-size", type=int, metavar="N", help="the smallest group used; default: 10")
        add("--seed", type=natural, metavar="N", help="keep it secret; default: a random one")
        add("--workers", type=natural, metavar="N", help="default: one for each core")

    def handle(self, *, file: Path, out: Path, **options: Any) -> None:
        from tqdm import tqdm

        from synthweb.engine.evaluate import Report
        from synthweb.engine.pipeline.folder import check_unused, scratch_in, write_results
        from synthweb.engine.pipeline.local import run_locally
        from synthweb.engine.pipeline.run import REPORT
        from synthweb.engine.pipeline.store import FolderStore
        from synthweb.engine.read import read_path, settled

        spec = spec_from(options)
        check_unused(out)
        table, account = read_path(file, spec.reading)
        kernel = settled(table, account)
        workers = options["workers"] or os.cpu_count() or 1
        # Unwinding removes the working files, which hold the kernel.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
        with (
            scratch_in(out) as scratch,
            tqdm(total=1.0, bar_format=BAR, leave=False, disable=None) as bar,
        ):

            def progress(stage: str, done: float) -> None:
                bar.set_description_str(stage.capitalize(), refresh=False)
                bar.update(min(done, 1) - bar.n)

            run = run_locally(
                kernel, spec, options["seed"], FolderStore(scratch), workers, progress
            )
            write_results(run, out)
            report, summary = run.load(REPORT, Report), run.summary
        notes = [(note.column, note.text) for note in account.notes]
        for column, text in notes + [(event.column, event.text) for event in summary.events]:
            self.stderr.write(f"{column}: {text}" if column else text, str)
        files = summary.design.imputations * summary.design.syntheses
        self.stdout.write(
            f"Wrote {counted(files, 'synthetic file')} to "
            f"{out / 'release'}.\nUtility: {report.utility.verdict}. Risk: {report.risk.verdict}. "
            f"The evidence is in {out / 'confidential' / 'report.json'}."
        )


def spec_from(options: dict[str, Any]) -> Spec:
    from synthweb.engine.errors import InputError

    stated = read_settings(options["spec"]) if options["spec"] else {}
    written = parse_spec(with_privacy(stated, options))
    if written.privacy:
        options = options | {"method": None}
    settings = written.model_dump(exclude_unset=True)
    settings |= {name: options[name] for name in SETTINGS if options[name] is not None}
    for name in Panel.model_fields:
        if options[name] is not None:
            settings.setdefault("panel", {})[name] = options[name]
    given: dict[str, str] = {}
    for option, role in ROLES.items():
        for name in options[option] or ():
            if given.setdefault(name, option) != option:
                raise InputError(f"“{name}” is in both --{given[name]} and --{option}.")
            settings.setdefault("columns", {}).setdefault(name, {})["role"] = role
    for name in ("keys", "sensitive"):
        if options[name] is not None:
            settings.setdefault("evidence", {})[name] = options[name]
    if options["keys"] and parse_spec(settings).changes_keys_only:
        keys = [key for key in options["keys"] if key not in settings.get("groups", ())]
        settings.setdefault("selective", {}).setdefault("keys", keys)
    return parse_spec(settings)


def with_privacy(settings: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    """A budget is never ignored: with a method that is not private, it is an error."""
    from synthweb.engine.errors import InputError

    keys = ("epsilon", "delta", "rows_per_person")
    given = {name: options[name] for name in keys if options[name] is not None}
    if domain := options["domain"]:
        given["domain"] = parse_domain(domain.read_bytes(), domain.name)
    if options["method"] in tuple(PrivateMethod):
        given["method"] = options["method"]
    written = settings.get("privacy", {})
    if not isinstance(written, dict) or not (privacy := written | given):
        return settings
    if "method" not in privacy or options["method"] in tuple(MethodName):
        methods = ", ".join(PrivateMethod)
        raise InputError(f"Epsilon, delta and a domain need a private --method: {methods}.")
    if lacking := [f"--{name}" for name in ("epsilon", "domain") if name not in privacy]:
        raise InputError(f"The method {privacy['method']} needs {' and '.join(lacking)}.")
    return settings | {"privacy": privacy}
