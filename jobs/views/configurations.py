"""Making, changing, cloning, importing and exporting configurations."""

from pathlib import PurePath
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.text import slugify
from django.views.decorators.http import require_POST, require_safe

from synthweb.engine.errors import InputError
from synthweb.engine.spec import Spec, parse_spec
from synthweb.engine.spec.files import parse_settings, spec_as_toml

from .. import policies
from ..actions.configurations import clone_configuration, save_configuration
from ..actions.runs import cautions_about, start_run
from ..forms.configure.defaults import default_spec
from ..forms.configure.form import ADVANCED, BASIC, ConfigurePage, ImportForm, NameForm
from ..models import Configuration, Dataset
from ..naming import spec_name
from .loading import actor, load_configuration, load_dataset
from .pages import audit_view, posted, render_dataset, saved_as

LARGEST_SPEC = 4 * 2**20


def configure(request: HttpRequest, pk: UUID) -> HttpResponse:
    """A new configuration, from the proposals or from the run that `?run=` names."""
    dataset = load_dataset(request, pk, steward=True, ready=True)
    spec = default_spec(dataset)
    if "run" in request.GET:
        try:
            spec = get_object_or_404(dataset.runs, pk=UUID(request.GET["run"])).spec
        except ValueError:
            raise Http404 from None
    return _page(request, dataset, spec, None)


def edit(request: HttpRequest, pk: UUID) -> HttpResponse:
    saved = load_configuration(request, pk, steward=True)
    policies.check_ready(saved.dataset)
    return _page(request, saved.dataset, saved.spec, saved)


def _page(
    request: HttpRequest, dataset: Dataset, spec: Spec, saved: Configuration | None
) -> HttpResponse:
    if request.method == "POST":
        # Fields name columns by position, so a role could land on another column.
        policies.check_unchanged(dataset, request.POST.get("version", ""))
    page = ConfigurePage(dataset, spec, posted(request))
    if prefix := request.POST.get("draw"):
        return _section(request, page, prefix)
    # A name that was made from the settings goes on following them.
    name = saved.name if saved and saved.name != spec_name(spec) else ""
    naming = NameForm(posted(request), initial={"name": name})
    action = request.POST.get("action")
    if action != "save":
        page.check()
    # A configuration that cannot run yet may still be saved.
    if action in ("save", "run") and naming.is_valid() and not page.complaints:
        saved = save_configuration(
            actor=actor(request),
            dataset=dataset,
            name=naming.cleaned_data["name"] or spec_name(page.spec),
            spec=page.spec,
            configuration=saved,
        )
        if action == "run":
            return redirect(start_run(actor=actor(request), configuration=saved))
        messages.success(request, "The configuration is saved.")
        return redirect(saved)
    context = {"page": page, "naming": naming, "configuration": saved, "checked": action == "check"}
    if action == "check" and not page.complaints:
        context["cautions"] = cautions_about(dataset, page.spec)
    return render_dataset(request, dataset, "configure/page.html", context)


def _section(request: HttpRequest, page: ConfigurePage, prefix: str) -> HttpResponse:
    """One section, as it stands given what has been typed in the others."""
    for kind in (*BASIC, *ADVANCED):
        if kind.prefix == prefix:
            context = {"panel": page.panel(kind)}
            return render_dataset(request, page.dataset, "configure/section.html", context)
    raise Http404


@require_POST
def clone(request: HttpRequest, pk: UUID) -> HttpResponse:
    copy = clone_configuration(actor=actor(request), configuration=load_configuration(request, pk))
    messages.success(request, "This is the copy. The original is unchanged.")
    return redirect(copy)


def import_spec(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = load_dataset(request, pk, steward=True, ready=True)
    form = ImportForm(posted(request), request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            if file.size > LARGEST_SPEC:
                raise InputError("That file is too large to be a spec. Is it the data file?")
            spec = parse_spec(parse_settings(file.read(), file.name))
        except InputError as error:
            form.add_error("file", [problem.message for problem in error.problems])
        else:
            name = PurePath(file.name).stem
            saved = save_configuration(actor=actor(request), dataset=dataset, name=name, spec=spec)
            messages.success(request, "The spec is imported. Check its roles before you run it.")
            return redirect(saved)
    return render_dataset(request, dataset, "configure/import.html", {"form": form}, audit=False)


@require_safe
def export(request: HttpRequest, pk: UUID) -> HttpResponse:
    saved = load_configuration(request, pk)
    audit_view(request, saved.dataset.project, saved)
    return spec_file(saved.spec.model_copy(update={"reading": saved.dataset.reading}), saved.name)


def spec_file(spec: Spec, name: str) -> HttpResponse:
    headers = saved_as(f"{slugify(name) or 'spec'}.toml")
    return HttpResponse(spec_as_toml(spec), "application/toml", headers=headers)
