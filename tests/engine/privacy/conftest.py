from tests.support.private import repeatable_noise  # noqa: F401
