"""Longitudinal data: people followed over waves, and between groups."""
