"""One module of URLs for each feature."""

from django.urls import include, path

FEATURES = [
    "agency",
    "uploads",
    "datasets",
    "configurations",
    "runs",
    "evidence",
    "longitudinal",
    "reviews",
    "releases",
    "privacy",
    "portal",
]

urlpatterns = [path("", include(f"jobs.urls.{feature}")) for feature in FEATURES]
