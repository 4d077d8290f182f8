from django.urls import path

from ..views.portal import api, pages

urlpatterns = [
    path("portal/", pages.home, name="portal"),
    path("portal/tokens/", pages.tokens, name="tokens"),
    path("portal/tokens/<uuid:pk>/revoke/", pages.revoke_token, name="token_revoke"),
    path("releases/<uuid:pk>/analyses/", pages.analyses, name="portal_release"),
    path("releases/<uuid:pk>/feedback/", pages.feedback, name="feedback"),
    path("queries/<uuid:pk>/", pages.analysis, name="analysis"),
    path("queries/<uuid:pk>/poll/", pages.poll, name="query_poll"),
    path("api/v1/releases/", api.releases, name="api_releases"),
    path("api/v1/releases/<uuid:pk>/", api.release, name="api_release"),
    path("api/v1/releases/<uuid:pk>/analyses/", api.analyses, name="api_analyses"),
    path("api/v1/releases/<uuid:pk>/feedback/", api.feedback, name="api_feedback"),
    path("api/v1/queries/<uuid:pk>/", api.query, name="api_query"),
    path("api/v1/queries/<uuid:pk>/checks/", api.checks, name="api_checks"),
]
