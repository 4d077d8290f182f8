from django.urls import path

from ..views import releases

urlpatterns = [
    path("projects/<uuid:pk>/releases/", releases.project_releases, name="releases"),
    path("releases/<uuid:pk>/", releases.detail, name="release"),
    path("releases/<uuid:pk>/download/", releases.download, name="download"),
    path("releases/<uuid:pk>/terms/", releases.accept_terms, name="release_terms"),
    path("releases/<uuid:pk>/grant/", releases.grant, name="release_grant"),
    path("releases/<uuid:pk>/revoke/", releases.revoke, name="release_revoke"),
    path("releases/<uuid:pk>/supersede/", releases.supersede, name="release_supersede"),
    path("releases/<uuid:pk>/withdraw/", releases.withdraw, name="release_withdraw"),
]
