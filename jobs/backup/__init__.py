"""One ZIP that holds a whole instance, whichever database and storage it came from or goes to.

    manifest.json    the format, the migrations that the rows follow, and the key to `rows`
    rows             every table as JSON lines, encrypted
    files/PATH       each stored file, encrypted as it was stored

Only the instance's encryption key opens it, and that key is not in it.
"""

from .archive import BadBackup, restore, write_backup

__all__ = ["BadBackup", "restore", "write_backup"]
