"""The list of projects, and each one's settings and people."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from .. import permissions
from ..actions import invitations, projects
from ..forms.people import MemberForm, NewProjectForm, ProjectForm, RoleForm
from ..models import Membership, Project, ProjectRole
from .invitations import hand_over
from .loading import actor, load_project_records
from .pages import cleaned, paginate, posted


def home(request: HttpRequest) -> HttpResponse:
    """Someone with one project goes straight to it."""
    own = Project.objects.filter(memberships__user=actor(request))[:2]
    return redirect(own[0] if len(own) == 1 else "projects")


def index(request: HttpRequest) -> HttpResponse:
    user = actor(request)
    role = Membership.objects.filter(project=OuterRef("pk"), user=user).values("role")
    rows = Project.objects.annotate(role=Subquery(role), people=Count("memberships"))
    rows = (rows if user.is_administrator else rows.filter(role__isnull=False)).order_by("name")
    return render(request, "projects/index.html", {"page": paginate(request, rows, 50)})


def project(request: HttpRequest, pk: UUID) -> HttpResponse:
    """Leads each role to its own front page."""
    role = permissions.role_of(actor(request), get_object_or_404(Project, pk=pk))
    if role in permissions.STAFF:
        return redirect("datasets", pk)
    if role == ProjectRole.RESEARCHER:
        return redirect("portal")
    return redirect("project_people", load_project_records(request, pk).pk)


def new_project(request: HttpRequest) -> HttpResponse:
    user = actor(request)
    permissions.check_administrator(user)
    form = NewProjectForm(posted(request), initial={"steward": user.email})
    if not form.is_valid():
        return render(request, "projects/new.html", {"form": form})
    created, link = projects.create_project(actor=user, **form.cleaned_data)
    if link:
        return hand_over(request, link, created.get_absolute_url(), created)
    return redirect(created)


def project_settings(request: HttpRequest, pk: UUID) -> HttpResponse:
    user, project = actor(request), load_project_records(request, pk)
    may_manage = permissions.can_manage(user, project)
    initial = {name: getattr(project, name) for name in ProjectForm.base_fields}
    form = ProjectForm(posted(request), initial=initial)
    for field in form.fields.values():
        field.disabled = not may_manage
    form.fields["needs_second_person"].disabled = not user.is_administrator
    if form.is_valid():
        projects.update_project(actor=user, project=project, **form.cleaned_data)
        messages.success(request, "The settings are saved.")
        return redirect("project_settings", pk)
    context = {"project": project, "form": form, "may_manage": may_manage}
    return render(request, "projects/settings.html", context)


def project_people(request: HttpRequest, pk: UUID) -> HttpResponse:
    user, project = actor(request), load_project_records(request, pk)
    form = MemberForm(posted(request))
    if form.is_bound:
        permissions.check_can_manage(user, project)
    if form.is_valid():
        added, link = projects.add_member(actor=user, project=project, **form.cleaned_data)
        if link:
            return hand_over(request, link, request.path, project)
        messages.success(request, f"{added} is now a {form.cleaned_data['role']}.")
        return redirect("project_people", pk)
    members = project.memberships.select_related("user").order_by("-role", "user__email")
    context = {
        "project": project,
        "form": form,
        "page": paginate(request, members, 50),
        "roles": ProjectRole.choices,
        "may_manage": permissions.can_manage(user, project),
    }
    return render(request, "projects/people.html", context)


@require_POST
def change_member(request: HttpRequest, pk: UUID) -> HttpResponse:
    membership = _load_membership(request, pk)
    role = cleaned(RoleForm(request.POST))["role"]
    projects.change_role(actor=actor(request), membership=membership, role=role)
    messages.success(request, f"{membership.user} is now a {role}.")
    return _back(request, membership)


@require_POST
def remove_member(request: HttpRequest, pk: UUID) -> HttpResponse:
    membership = _load_membership(request, pk)
    projects.change_role(actor=actor(request), membership=membership, role=None)
    messages.success(request, f"{membership.user} is no longer in this project.")
    return _back(request, membership)


@require_POST
def invite_member_again(request: HttpRequest, pk: UUID) -> HttpResponse:
    membership = _load_membership(request, pk)
    link = invitations.renew(actor=actor(request), user=membership.user)
    back = reverse("project_people", args=[membership.project_id])
    return hand_over(request, link, back, membership.project)


def _load_membership(request: HttpRequest, pk: UUID) -> Membership:
    membership = get_object_or_404(Membership.objects.select_related("project", "user"), pk=pk)
    permissions.check_can_manage(actor(request), membership.project)
    return membership


def _back(request: HttpRequest, membership: Membership) -> HttpResponse:
    if membership.user == request.user:
        return redirect("projects")
    return redirect("project_people", membership.project_id)
