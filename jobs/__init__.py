"""The steward's workflow: datasets, runs, reviews and releases."""
