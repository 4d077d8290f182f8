"""Estimates and intervals from a set of synthetic files."""

from .combining import Pooled, combine
from .pooling import pool, pool_tables

__all__ = ["Pooled", "combine", "pool", "pool_tables"]
