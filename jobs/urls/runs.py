from django.urls import path

from ..views import progress, runs

urlpatterns = [
    path("projects/<uuid:pk>/runs/", runs.project_runs, name="runs"),
    path("datasets/<uuid:pk>/runs/", runs.dataset_runs, name="dataset_runs"),
    path("configurations/<uuid:pk>/run/", runs.start, name="run_start"),
    path("runs/<uuid:pk>/", runs.overview, name="run"),
    path("runs/<uuid:pk>/method/", runs.method, name="run_method"),
    path("runs/<uuid:pk>/spec/", runs.export, name="run_export"),
    path("jobs/<uuid:pk>/progress/", progress.poll, name="job_progress"),
    path("jobs/<uuid:pk>/cancel/", progress.cancel, name="job_cancel"),
    path("jobs/<uuid:pk>/resume/", progress.resume, name="job_resume"),
]
