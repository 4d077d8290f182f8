"""Joining, a person's own account, and the administrators' list of everyone."""

from allauth.mfa.models import Authenticator
from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.db.models import Exists, OuterRef, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from synthweb.accounts.forms import SignInForm
from synthweb.accounts.models import INVITATION_DAYS, Invitation, User

from .. import permissions
from ..actions import invitations, people
from ..forms.people import EmailForm, JoinForm, ProfileForm
from ..models import Project
from .loading import actor
from .pages import paginate, posted

STANDINGS = {
    "turn_on": {"is_active": True},
    "turn_off": {"is_active": False},
    "promote": {"is_administrator": True},
    "demote": {"is_administrator": False},
}


@login_not_required
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    found = Invitation.find(token)
    if not found:
        return render(request, "people/expired.html", {"days": INVITATION_DAYS}, status=404)
    form = JoinForm(posted(request), found.user)
    if not form.is_valid():
        single_sign_on = found.user and settings.OIDC_ISSUER and settings.OIDC_NAME
        context = {"form": form, "invited": found.user, "single_sign_on": single_sign_on}
        return render(request, "people/join.html", context)
    name, email, password = (form.cleaned_data[key] for key in ("name", "email", "password1"))
    user = invitations.accept(invitation=found, name=name, email=email, password=password)
    logout(request)
    # By the ordinary way in, so that a link never gets round a second factor.
    sign_in = SignInForm({"login": user.email, "password": password}, request=request)
    return sign_in.login(request) if sign_in.is_valid() else redirect("account_login")


def hand_over(
    request: HttpRequest, link: invitations.Link, back: str, project: Project | None = None
) -> HttpResponse:
    """Email an invitation if that can be done, and otherwise show it, this once."""
    if link.email():
        messages.success(request, f"An invitation is on its way to {link.user.email}.")
        return redirect(back)
    context = {
        "invited": link.user,
        "link": request.build_absolute_uri(link.path),
        "days": INVITATION_DAYS,
        "mail_failed": bool(settings.EMAIL_URL),
        "back": back,
        "project": project,
    }
    return render(request, "people/link.html", context)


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
