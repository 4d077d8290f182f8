"""The evidence as a steward reads it: advice, headline figures, charts and tables."""
