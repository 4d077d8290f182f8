from django.urls import path

from ..views import uploads

urlpatterns = [
    path("projects/<uuid:pk>/datasets/", uploads.datasets, name="datasets"),
    path("projects/<uuid:pk>/upload/", uploads.upload, name="upload"),
    path("projects/<uuid:pk>/sample/", uploads.sample, name="sample"),
]
