"""Every view gets its subject here, so that none can forget to ask who may see it."""

from typing import cast
from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from synthweb.accounts.models import User

from .. import permissions, policies
from ..models import Configuration, Dataset, Job, Project, Release, Run


def actor(request: HttpRequest) -> User:
    """The middleware lets nobody in who has not signed in."""
    return cast(User, request.user)


def load_project(request: HttpRequest, pk: UUID, *, steward: bool = False) -> Project:
    project = get_object_or_404(Project, pk=pk)
    _check(request, project, steward)
    return project


def load_project_records(request: HttpRequest, pk: UUID) -> Project:
    """For pages that hold no data, which administrators see too."""
    project = get_object_or_404(Project, pk=pk)
    permissions.check_staff_or_administrator(actor(request), project)
    return project


def load_dataset(
    request: HttpRequest, pk: UUID, *, steward: bool = False, ready: bool = False
) -> Dataset:
    dataset = get_object_or_404(Dataset.objects.select_related("project", "job"), pk=pk)
    _check(request, dataset.project, steward)
    if ready:
        policies.check_ready(dataset)
    return dataset


def load_configuration(request: HttpRequest, pk: UUID, *, steward: bool = False) -> Configuration:
    configurations = Configuration.objects.select_related("dataset__project", "dataset__job")
    configuration = get_object_or_404(configurations, pk=pk)
    _check(request, configuration.dataset.project, steward)
    return configuration


def load_job(request: HttpRequest, pk: UUID, *, steward: bool = False) -> Job:
    job = get_object_or_404(Job.objects.select_related("dataset__project"), pk=pk)
    if job.dataset:
        _check(request, job.dataset.project, steward)
    else:
        permissions.check_can_control(actor(request), job)
    return job


def load_run(
    request: HttpRequest, pk: UUID, *, steward: bool = False, finished: bool = False
) -> Run:
    run = get_object_or_404(Run.objects.in_full(), pk=pk)
    _check(request, run.dataset.project, steward)
    if finished:
        policies.check_finished(run)
    return run


def load_release(
    request: HttpRequest, pk: UUID, *, staff: bool = False, steward: bool = False
) -> Release:
    """For the project's staff, and for the researchers to whom it is granted."""
    releases = Release.objects.select_related("project", "review__reviewer", "successor")
    release = get_object_or_404(releases, pk=pk)
    permissions.check_can_see_release(actor(request), release)
    if staff or steward:
        _check(request, release.project, steward)
    return release


def _check(request: HttpRequest, project: Project, steward: bool) -> None:
    check = permissions.check_steward if steward else permissions.check_staff
    check(actor(request), project)
