"""The names of blobs: the engine's, and the uploaded file's."""

from synthweb.engine.pipeline.run import KERNEL, PROFILE, RELEASE, REPORT, SUMMARY

UPLOAD = "upload"
CATALOGUE = "catalogue"
ANSWER = "answer.json"
ACCOUNT = "account.json"
PREVIEW = "preview.json"
RECIPE_REPORT = "recipe-report.json"
SOURCES = "sources/"

__all__ = ["KERNEL", "PROFILE", "RELEASE", "REPORT", "SUMMARY", "UPLOAD"]


def of_source(position: int, name: str) -> str:
    """A blob of one of a recipe's tables."""
    return f"{SOURCES}{position}/{name}"
