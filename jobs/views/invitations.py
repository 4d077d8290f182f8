"""Handing over a one-time link, and joining by it."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from synthweb.accounts.forms import SignInForm
from synthweb.accounts.models import INVITATION_DAYS

from ..actions import invitations
from ..forms.people import JoinForm
from ..models import Project
from .pages import posted


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    found = invitations.find(token)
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
