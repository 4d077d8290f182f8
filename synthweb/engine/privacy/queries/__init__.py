"""Researchers' analyses of a release, and protected checks of them on the real data."""
