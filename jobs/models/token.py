import secrets
from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from synthweb.accounts.models import User
from synthweb.secrecy import hash_token

from .base import Entity

TOKEN_DAYS = 90


class ApiToken(Entity):
    """It opens the researchers' API and nothing else. Only its hash is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=80)
    token_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, user: User, name: str) -> tuple["ApiToken", str]:
        secret = f"synthweb_{secrets.token_urlsafe(32)}"
        expires_at = timezone.now() + timedelta(days=TOKEN_DAYS)
        token = cls(user=user, name=name, token_hash=hash_token(secret), expires_at=expires_at)
        token.save()
        return token, secret

    @classmethod
    def owner_of(cls, secret: str) -> User | None:
        return User.objects.filter(
            is_active=True,
            api_tokens__token_hash=hash_token(secret),
            api_tokens__expires_at__gt=timezone.now(),
        ).first()
