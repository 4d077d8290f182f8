"""Single sign-on admits only people who have been invited, by their email address."""

from allauth.account.models import EmailAddress
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.http import HttpRequest

from .models import User


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        # A link may ask to add the identity to whoever is signed in. Only the address decides.
        sociallogin.state["process"] = "login"
        if sociallogin.is_existing:
            return
        claimed: list[EmailAddress] = sociallogin.email_addresses
        trusted = [a.email.lower() for a in claimed if a.verified or settings.OIDC_TRUST_EMAIL]
        if user := User.objects.filter(email__in=trusted).first():
            user.name = user.name or getattr(sociallogin.user, "name", "")
            sociallogin.connect(request, user)

    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict) -> User:
        user = super().populate_user(request, sociallogin, data)
        user.name = (data.get("name") or "")[:150]
        return user
