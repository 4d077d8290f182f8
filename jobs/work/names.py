"""The names of blobs: the engine's, and the uploaded file's."""

from synthweb.engine.pipeline.run import KERNEL, PROFILE, RELEASE, REPORT, SUMMARY

UPLOAD = "upload"

__all__ = ["KERNEL", "PROFILE", "RELEASE", "REPORT", "SUMMARY", "UPLOAD"]
