"""What to tell a steward when the storage lets them down."""

import errno

from .cipher import DamagedFile

FULL = "The storage is full. Ask your operator to free some space, and then try again."
FAILED = "The storage could not be used. Ask your operator to check it, and then try again."
DAMAGED = (
    "A stored file is missing or damaged. Ask your operator to restore it from a backup, or "
    "upload the data again."
)


def explain_fault(error: BaseException) -> str:
    """Empty for an error that is not the storage's."""
    if isinstance(error, DamagedFile):
        return DAMAGED
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return FULL
    if isinstance(error, OSError) or type(error).__module__.startswith(("boto", "s3transfer")):
        return FAILED
    return ""
