"""The pages that show a run's evidence, and what can be done about it."""
