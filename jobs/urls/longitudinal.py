from django.urls import path

from ..views.evidence import longitudinal

urlpatterns = [
    path("runs/<uuid:pk>/over-time/", longitudinal.dashboard, name="over_time"),
    path("runs/<uuid:pk>/synthesisers/", longitudinal.synthesisers, name="synthesisers"),
    path("runs/<uuid:pk>/synthesisers/run/", longitudinal.run_all, name="synthesisers_run"),
]
