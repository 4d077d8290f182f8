"""Approved releases: listing, downloading, sharing and ending them."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_GET, require_POST, require_safe

from .. import permissions
from ..actions import releases as actions
from ..forms.releases import GrantForm, RevokeForm, SupersedeForm, WithdrawForm
from ..packages import zip_chunks
from .loading import actor, load_project, load_release
from .pages import audit_view, cleaned, paginate, saved_as


@require_safe
def project_releases(request: HttpRequest, pk: UUID) -> HttpResponse:
    project = load_project(request, pk)
    rows = project.releases.select_related("review__reviewer", "review__run__dataset")
    return render(
        request, "releases/list.html", {"project": project, "page": paginate(request, rows)}
    )


@require_safe
def detail(request: HttpRequest, pk: UUID) -> HttpResponse:
    release, user = load_release(request, pk), actor(request)
    files = release.blobs.files()
    context = {
        "project": release.project,
        "release": release,
        "files": files,
        "size": sum(file.size for file in files.values()),
    }
    if permissions.role_of(user, release.project) not in permissions.STAFF:
        context["must_accept"] = permissions.must_accept_terms(user, release)
        return render(request, "releases/granted.html", context)
    audit_view(request, release.project, release)
    run = release.review.run
    context |= {
        "run": run,
        "dataset": run and run.dataset,
        "grants": release.grants.select_related("user").order_by("created_at"),
        "grant_form": GrantForm(None, release=release),
        "supersede_form": SupersedeForm(None, release=release),
        "withdraw_form": WithdrawForm(),
    }
    return render(request, "releases/manage.html", context)


@require_GET
def download(request: HttpRequest, pk: UUID) -> StreamingHttpResponse:
    release = load_release(request, pk)
    files = actions.begin_download(actor=actor(request), release=release)
    name = slugify(f"{release.title[:80]} {release.number}")
    return StreamingHttpResponse(
        zip_chunks(name, files, release.created_at),
        content_type="application/zip",
        headers=saved_as(f"{name}.zip"),
    )


@require_POST
def accept_terms(request: HttpRequest, pk: UUID) -> HttpResponse:
    release = load_release(request, pk)
    actions.accept_terms(actor=actor(request), release=release, terms=request.POST.get("terms", ""))
    return redirect(release)


@require_POST
def grant(request: HttpRequest, pk: UUID) -> HttpResponse:
    release = load_release(request, pk, steward=True)
    researcher = cleaned(GrantForm(request.POST, release=release))["researcher"]
    actions.grant_release(actor=actor(request), release=release, researcher=researcher)
    messages.success(request, f"{researcher} can download it after accepting the terms.")
    return redirect(release)


@require_POST
def revoke(request: HttpRequest, pk: UUID) -> HttpResponse:
    release = load_release(request, pk, steward=True)
    given = get_object_or_404(release.grants, pk=cleaned(RevokeForm(request.POST))["grant"])
    actions.revoke_grant(actor=actor(request), grant=given)
    messages.success(request, f"{given.user} no longer has access.")
    return redirect(release)


@require_POST
def supersede(request: HttpRequest, pk: UUID) -> HttpResponse:
    release = load_release(request, pk, staff=True)
    given = cleaned(SupersedeForm(request.POST, release=release))
    actions.supersede_release(actor=actor(request), release=release, **given)
    return redirect(release)


@require_POST
def withdraw(request: HttpRequest, pk: UUID) -> HttpResponse:
    release = load_release(request, pk, staff=True)
    given = cleaned(WithdrawForm(request.POST))
    actions.withdraw_release(actor=actor(request), release=release, **given)
    return redirect(release)
