"""Differential privacy: private synthesis, and protected answers about the real data."""
