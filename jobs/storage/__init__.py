"""Encrypted files, on disk or in S3. Nothing here needs the database, so engines use it too."""

from .files import StoredFile, is_whole, list_files, new_file, open_file, remove_files

__all__ = ["StoredFile", "is_whole", "list_files", "new_file", "open_file", "remove_files"]
