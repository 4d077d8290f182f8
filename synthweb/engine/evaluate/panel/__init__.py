"""The evidence that only longitudinal data has: change over time, and attacks on whole people."""
