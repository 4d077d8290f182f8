"""Moving everything to a new encryption key. Stored files stay as they are: their keys move."""

from collections.abc import Callable
from typing import Any

from allauth.mfa.models import Authenticator
from django.apps import apps
from django.db import transaction
from django.db.models import Model

from synthweb import secrecy

from . import audit

BATCH = 500
# Where django-allauth keeps what it had encrypted.
MFA_SECRETS = ("secret", "seed")


def rotate_keys() -> int:
    """The number of rows that are now under the first key. Safe while the instance is in use."""
    rows = _rewrite(Authenticator, ["data"], _reencrypt_authenticator)
    for model in apps.get_models():
        if names := [f.name for f in model._meta.fields if isinstance(f, secrecy.EncryptedField)]:
            rows += _rewrite(model, names)
    audit.record(None, "instance.keys_rotated", rows=rows)
    return rows


def _rewrite(
    model: type[Model], names: list[str], change: Callable[[Any], Any] = lambda value: value
) -> int:
    rows = model._base_manager
    keys = list(rows.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(keys), BATCH):
        with transaction.atomic():
            batch = rows.filter(pk__in=keys[start : start + BATCH]).select_for_update(no_key=True)
            for pk, *values in batch.order_by("pk").values_list("pk", *names):
                rows.filter(pk=pk).update(**dict(zip(names, map(change, values), strict=True)))
    return len(keys)


def _reencrypt_authenticator(data: dict[str, Any]) -> dict[str, Any]:
    return data | {name: secrecy.reencrypt(data[name]) for name in MFA_SECRETS if name in data}
