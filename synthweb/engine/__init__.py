"""The statistics. Nothing here knows about Django, Celery or Plotly."""
