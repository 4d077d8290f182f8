from django.urls import include, path

urlpatterns = [
    path("accounts/", include("synthweb.accounts.urls")),
    path("", include("jobs.urls")),
]

handler400 = "jobs.views.errors.bad_request"
handler403 = "jobs.views.errors.forbidden"
handler404 = "jobs.views.errors.not_found"
handler500 = "jobs.views.errors.server_error"
