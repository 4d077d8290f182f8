"""What the pages and the API may show to a person."""

from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from synthweb.accounts.models import User

from ... import permissions, policies
from ...models import Query, Release


def granted_releases(user: User) -> QuerySet[Release]:
    granted = Release.objects.filter(grants__user=user, project__memberships__user=user)
    return granted.select_related("project").order_by("-created_at")


def load_open_release(user: User, pk: UUID) -> Release:
    release = get_object_or_404(Release.objects.select_related("project", "population"), pk=pk)
    permissions.check_can_use_release(user, release)
    policies.check_not_withdrawn(release)
    return release


def load_query(user: User, pk: UUID, **conditions: Any) -> Query:
    """For those who asked it, while they may use its release, and for the project's staff."""
    related = Query.objects.select_related("release__project", "release__population", "job")
    query = get_object_or_404(related, pk=pk, **conditions)
    permissions.check_can_use_release(user, query.release)
    if permissions.role_of(user, query.release.project) not in permissions.STAFF:
        if not query.askers.filter(pk=user.pk).exists():
            raise PermissionDenied("This is someone else's request.")
        policies.check_not_withdrawn(query.release)
    return query
