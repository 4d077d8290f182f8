"""Turning a completed table into synthetic files."""
