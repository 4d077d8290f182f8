"""The agency's disclosure policy. Staff read it, and administrators change it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from ... import permissions
from ...actions.policy import save_policy
from ...forms.policy import PolicyForm
from ...models import PolicyVersion
from ..loading import actor
from ..pages import paginate, posted


def policy(request: HttpRequest, number: int | None = None) -> HttpResponse:
    user, current = actor(request), PolicyVersion.objects.in_force()
    permissions.check_can_see_policy(user)
    if request.method == "POST":
        permissions.check_administrator(user)
    version = current if number is None else get_object_or_404(PolicyVersion, number=number)
    editable = user.is_administrator and number is None
    form = PolicyForm(posted(request) if editable else None, version=version, editable=editable)
    if form.is_valid():
        given = {name: form.cleaned_data[name] for name in ("reason", "replaces")}
        saved = save_policy(actor=user, policy=form.policy, **given)
        messages.success(request, f"Version {saved.number} now applies to every undecided run.")
        return redirect("policy")
    context = {
        "form": form,
        "version": version,
        "current": current,
        "editable": editable,
        "page": paginate(request, PolicyVersion.objects.select_related("saved_by"), 10),
    }
    return render(request, "evidence/policy.html", context)
