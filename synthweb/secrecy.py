"""Encrypting small values with the instance's key. Each stored file's own key is such a value."""

import base64
import hashlib
import json
from functools import cache
from typing import Any

from cryptography.fernet import Fernet, MultiFernet
from django.conf import settings
from django.db import models


def encrypt(text: str) -> str:
    return _cipher(*settings.ENCRYPTION_KEYS).encrypt(text.encode()).decode()


def decrypt(token: str) -> str:
    return _cipher(*settings.ENCRYPTION_KEYS).decrypt(token).decode()


def reencrypt(token: str) -> str:
    """The same value under the first key."""
    return _cipher(*settings.ENCRYPTION_KEYS).rotate(token).decode()


def hash_token(token: str) -> str:
    """What is stored in place of a random token, which needs no salt."""
    return hashlib.sha256(token.encode()).hexdigest()


@cache
def _cipher(*keys: str) -> MultiFernet:
    # Hashing lets an operator use any long random string as a key.
    digests = (hashlib.sha256(key.encode()).digest() for key in keys)
    return MultiFernet([Fernet(base64.urlsafe_b64encode(digest)) for digest in digests])


class EncryptedField(models.Field):
    """Any JSON value, encrypted in the database. It cannot be filtered on."""

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str:
        return encrypt(json.dumps(value))

    def from_db_value(self, value: str | None, *context: Any) -> Any:
        return None if value is None else json.loads(decrypt(value))

    def value_to_string(self, obj: models.Model) -> str:
        return self.get_prep_value(self.value_from_object(obj))
