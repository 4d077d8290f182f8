"""The tags and filters that every template may use."""

from datetime import datetime
from typing import Any

from django import template
from django.contrib.humanize.templatetags.humanize import intcomma
from django.core.paginator import Page
from django.template import RequestContext
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import capfirst

from synthweb.engine.profile import ColumnProfile

from .. import navigation, permissions
from ..models import Job, ProjectRole, Run
from ..naming import method_name
from ..progress import progress_of

register = template.Library()
register.filter(intcomma)
register.filter(method_name)

TONES = {
    "pass": ("pass", "ready", "done", "approved", "current", "good"),
    "warn": ("warn", "not run", "fair", "needs attention"),
    "fail": ("fail", "failed", "rejected", "withdrawn", "poor"),
    "info": ("queued", "running", "awaiting review"),
}


@register.filter
def tone(status: str) -> str:
    return next((name for name, statuses in TONES.items() if status in statuses), "neutral")


@register.simple_tag
def badge(status: str, label: str = "") -> str:
    return format_html('<span class="badge {}">{}</span>', tone(status), label or capfirst(status))


@register.filter
def type_name(column: ColumnProfile) -> str:
    return "Code" if column.is_code else column.type.capitalize()


@register.filter
def when(moment: datetime | None) -> str:
    if moment is None:
        return ""
    local = timezone.localtime(moment)
    return format_html(
        '<time class="nowrap" datetime="{}">{}</time>',
        local.isoformat(timespec="seconds"),
        f"{local.day} {local:%b %Y, %H:%M}",
    )


@register.inclusion_tag("components/sidebar.html", takes_context=True)
def sidebar(context: RequestContext) -> dict[str, Any]:
    request, project = context.request, context.get("project")
    user: Any = request.user
    staffed = list(user.memberships.filter(role__in=permissions.STAFF).select_related("project"))
    # Most people have one project, whose links then stay with them on every page.
    if not project and len(staffed) == 1:
        project = staffed[0].project
    links, is_staff = [], any(membership.project == project for membership in staffed)
    if project and is_staff:
        links = navigation.resolve(navigation.PROJECT_LINKS, request, project, project.pk)
        inside = {"release": "releases", "run": "runs", "dataset": "datasets"}
        section = next((view for name, view in inside.items() if context.get(name)), "")
        for link in links:
            link["current"] |= link["view"] == section
    if project and (is_staff or user.is_administrator):
        links += navigation.resolve(navigation.PROJECT_ADMIN_LINKS, request, project, project.pk)
    admin_links = navigation.ADMIN_LINKS if user.is_administrator else []
    return {
        "user": user,
        "view": request.resolver_match and request.resolver_match.url_name,
        "project": project,
        "project_links": links,
        "admin_links": navigation.resolve(admin_links, request, user),
        "researcher_links": navigation.resolve(navigation.RESEARCHER_LINKS, request, user),
        "account_links": navigation.resolve(navigation.ACCOUNT_LINKS, request, user),
        "reviews": bool(staffed),
        "waiting": permissions.runs_to_review(user).count() if staffed else 0,
    }


@register.inclusion_tag("components/tabs.html", takes_context=True)
def tabs(context: RequestContext, subject: Any) -> dict[str, Any]:
    links = navigation.RUN_TABS if isinstance(subject, Run) else navigation.DATASET_TABS
    return {"tabs": navigation.resolve(links, context.request, subject, subject.pk)}


@register.inclusion_tag("components/stepper.html", takes_context=True)
def stepper(context: RequestContext, current: str) -> dict[str, Any]:
    dataset, run = context.get("dataset"), context.get("run")
    return {"steps": navigation.steps(current, dataset, run, is_steward(context))}


@register.simple_tag(takes_context=True)
def is_steward(context: RequestContext) -> bool:
    """`{% is_steward as steward %}` tells whether to offer the buttons that change things."""
    return _role(context) == ProjectRole.STEWARD


@register.inclusion_tag("components/progress.html", takes_context=True)
def job_progress(context: RequestContext, job: Job) -> dict[str, Any]:
    return {"job": job, "progress": progress_of(job), "steward": is_steward(context)}


@register.inclusion_tag("components/pagination.html", takes_context=True)
def pagination(context: RequestContext, page: Page, key: str = "page") -> dict[str, Any]:
    def link(number: int) -> str:
        query = context.request.GET.copy()
        query[key] = str(number)
        return f"?{query.urlencode()}"

    return {"page": page, "previous": link(page.number - 1), "next": link(page.number + 1)}


@register.inclusion_tag("components/post_button.html")
def post_button(label: str, url: str, css: str = "", confirm: str = "") -> dict[str, Any]:
    return {"label": label, "url": url, "css": css, "confirm": confirm}


def _role(context: RequestContext) -> str | None:
    """Asked once for each page, however many tags want it."""
    request: Any = context.request
    if not hasattr(request, "project_role"):
        request.project_role = permissions.role_of(request.user, context["project"])
    return request.project_role
