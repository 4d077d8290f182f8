"""A person's own account, and the administrators' list of everyone."""

from allauth.mfa.models import Authenticator
from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import messages
from django.db.models import Exists, OuterRef, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from synthweb.accounts.models import User

from .. import permissions
from ..actions import invitations, people
from ..forms.people import EmailForm, ProfileForm
from .invitations import hand_over
from .loading import actor
from .pages import paginate, posted

STANDINGS = {
    "turn_on": {"is_active": True},
    "turn_off": {"is_active": False},
    "promote": {"is_administrator": True},
    "demote": {"is_administrator": False},
}


def account(request: HttpRequest) -> HttpResponse:
    user = actor(request)
    initial = {"name": user.name, "wants_email": user.wants_email}
    form = ProfileForm(posted(request), initial=initial)
    form.fields["wants_email"].disabled = not settings.EMAIL_URL
    if form.is_valid():
        people.update_profile(actor=user, **form.cleaned_data)
        messages.success(request, "Your details are saved.")
        return redirect("account")
    context = {
        "form": form,
        "sends_email": bool(settings.EMAIL_URL),
        "has_mfa": is_mfa_enabled(user),
        "needs_mfa": settings.REQUIRE_MFA,
        "memberships": user.memberships.select_related("project").order_by("project__name"),
    }
    return render(request, "people/account.html", context)


def everyone(request: HttpRequest) -> HttpResponse:
    permissions.check_administrator(actor(request))
    form = EmailForm(posted(request))
    if form.is_valid():
        if link := people.add_administrator(actor=actor(request), **form.cleaned_data):
            return hand_over(request, link, request.path)
        messages.success(request, f"{form.cleaned_data['email']} is now an administrator.")
        return redirect("people")
    words = request.GET.get("words", "").replace("\0", "").strip()
    users = (
        User.objects.filter(Q(name__icontains=words) | Q(email__icontains=words))
        .annotate(has_mfa=Exists(Authenticator.objects.filter(user=OuterRef("pk"))))
        .prefetch_related("memberships__project")
        .order_by("-is_active", "email")
    )
    context = {"form": form, "words": words, "page": paginate(request, users, 50)}
    return render(request, "people/everyone.html", context)


@require_POST
def change_person(request: HttpRequest, pk: int, change: str) -> HttpResponse:
    permissions.check_administrator(actor(request))
    user = get_object_or_404(User, pk=pk)
    if change == "invite":
        link = invitations.renew(actor=actor(request), user=user)
        return hand_over(request, link, reverse("people"))
    if change == "remove_authenticator":
        people.remove_authenticator(actor=actor(request), user=user)
    elif change in STANDINGS:
        people.set_standing(actor=actor(request), user=user, **STANDINGS[change])
    else:
        raise Http404
    messages.success(request, f"{user}'s account is changed.")
    return redirect("people")
