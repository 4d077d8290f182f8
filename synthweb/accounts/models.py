import secrets
from datetime import timedelta

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone

from ..secrecy import hash_token

INVITATION_DAYS = 7


class User(AbstractBaseUser):
    """Roles come from projects. An administrator manages people and projects, and sees no data."""

    email = models.EmailField(unique=True)
    name = models.CharField(max_length=150, blank=True)
    is_active = models.BooleanField(default=True)
    is_administrator = models.BooleanField(default=False)
    wants_email = models.BooleanField(default=True)

    objects = BaseUserManager["User"]()

    USERNAME_FIELD = "email"
    EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.name or self.email

    @property
    def has_joined(self) -> bool:
        return self.last_login is not None or self.has_usable_password()

    @property
    def signature(self) -> str:
        """How records that outlive an account name its owner."""
        return f"{self.name} ({self.email})" if self.name else self.email


class Invitation(models.Model):
    """A one-time link that sets a password. Without a user, it creates the first account."""

    user = models.OneToOneField(User, models.CASCADE, null=True)
    token_hash = models.CharField(max_length=64, unique=True)
    # The inviter, if the link was shown to them and not emailed.
    seen_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation for {self.user or 'the first account'}"

    @classmethod
    def issue(cls, user: User | None, seen_by: User | None = None) -> str:
        """A new token, which replaces any earlier one. Only its hash is kept."""
        token = secrets.token_urlsafe(32)
        cls.objects.filter(user=user).delete()
        expires_at = timezone.now() + timedelta(days=INVITATION_DAYS)
        cls.objects.create(
            user=user, seen_by=seen_by, token_hash=hash_token(token), expires_at=expires_at
        )
        return token

    @classmethod
    def find(cls, token: str) -> "Invitation | None":
        current = cls.objects.filter(token_hash=hash_token(token), expires_at__gt=timezone.now())
        return current.exclude(user__is_active=False).first()
