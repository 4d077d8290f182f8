from django.urls import include, path

urlpatterns = [
    path("accounts/", include("synthweb.accounts.urls")),
    path("", include("jobs.urls")),
]
