"""Rows in the state that the product's actions leave them in, made quickly."""

import io
import itertools
from functools import cache

from django.utils import timezone

from jobs import gate
from jobs.models import (
    Configuration,
    Dataset,
    Job,
    Membership,
    Population,
    Project,
    Run,
    Step,
)
from jobs.states import JobState, StepState
from jobs.work.names import KERNEL, PROFILE, UPLOAD
from synthweb.accounts.models import User
from synthweb.engine.pipeline.steps import steps_for
from synthweb.engine.spec import Spec
from synthweb.engine.spec.reading import Reading

PASSWORD = "a long walk by the river"
STUDENTS = 600
SEED = 7

_numbers = itertools.count(1)


def make_user(**fields):
    number = next(_numbers)
    user = User(**{"email": f"person{number}@example.org", "name": f"Person {number}"} | fields)
    user.set_password(PASSWORD)
    user.save()
    return user


def make_project(**fields):
    return Project.objects.create(**{"name": f"Project {next(_numbers)}"} | fields)


def make_member(project, role, **fields):
    user = make_user(**fields)
    Membership.objects.create(project=project, user=user, role=role)
    return user


@cache
def sample_csv(students=STUDENTS):
    from synthweb.sample import simulate_state_file

    return simulate_state_file(students, seed=1).to_csv(index=False).encode()


def small_spec(**settings):
    """For the sample file: two imputations by two syntheses."""
    quick = {"imputations": 2, "syntheses": 2, "cycles": 2}
    return Spec(**{"id": "student_id", "groups": ("district", "school")} | quick | settings)


def make_dataset(project, creator, csv=None, **fields):
    """A dataset that has been read and profiled: the sample file, unless `csv` gives the bytes."""
    csv = csv or sample_csv()
    contents, (rows, columns) = _read(csv)
    defaults = {"name": "Students", "filename": "students.csv", "rows": rows, "columns": columns}
    if "population" not in fields:
        fields["population"], _ = Population.objects.get_or_create(project=project, name="Students")
    dataset = Dataset.objects.create(project=project, created_by=creator, **defaults | fields)
    _write(dataset.blobs, contents)
    dataset.job = _finished_job(dataset, "profile", {"filename": dataset.filename}, creator)
    dataset.job.steps.create(name="read", stage="read", cost=1, state=StepState.DONE, share_done=1)
    dataset.save()
    return dataset


def make_configuration(dataset, spec=None, **fields):
    stored_spec = (spec or small_spec()).model_dump(mode="json")
    fields = {"name": "Standard", "saved_by": dataset.created_by} | fields
    return Configuration.objects.create(dataset=dataset, stored_spec=stored_spec, **fields)


def make_run(dataset, spec=None, creator=None):
    """A finished run. The engine runs once in a process for each file and spec."""
    configuration = make_configuration(dataset, spec)
    spec = gate.spec_to_run(dataset, configuration.spec)
    parameters = {"spec": spec.model_dump(mode="json"), "seed": SEED}
    job = _finished_job(dataset, "synthesise", parameters, creator or dataset.created_by)
    Step.objects.bulk_create(
        Step(job=job, **vars(step), state=StepState.DONE, share_done=1) for step in steps_for(spec)
    )
    with dataset.blobs.read(UPLOAD) as upload:
        _write(job.blobs, _synthesise(upload.read(), spec.model_dump_json()))
    run = Run.objects.create(
        dataset=dataset,
        configuration=configuration,
        job=job,
        number=dataset.runs.count() + 1,
        name=configuration.name,
    )
    return Run.objects.in_full().get(pk=run.pk)


def _finished_job(dataset, kind, parameters, creator):
    now = timezone.now()
    return Job.objects.create(
        dataset=dataset,
        kind=kind,
        parameters=parameters,
        created_by=creator,
        state=JobState.DONE,
        due_at=now,
        finished_at=now,
    )


def _write(folder, contents):
    for name, content in contents.items():
        with folder.write(name) as stream:
            stream.write(content)


def _table(csv):
    from synthweb.engine.read import read_table

    return read_table(io.BytesIO(csv), "students.csv", Reading())


@cache
def _read(csv):
    from synthweb.engine.profile import profile_table
    from synthweb.engine.table import save_table

    table, kernel = _table(csv), io.BytesIO()
    save_table(table, kernel)
    profile = profile_table(table)
    contents = {UPLOAD: csv, KERNEL: kernel.getvalue(), PROFILE: profile.model_dump_json().encode()}
    return contents, (profile.rows, len(profile.columns))


@cache
def _synthesise(csv, spec):
    from synthweb.engine.pipeline.local import run_locally

    store = run_locally(_table(csv), Spec.model_validate_json(spec), SEED).store
    return {name: store.read(name).read() for name in store.names()}
