"""The package that researchers receive. All of it comes from the synthetic files and the design."""

from .write import write_files, write_package

__all__ = ["write_files", "write_package"]
