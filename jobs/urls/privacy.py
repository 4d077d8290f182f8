from django.urls import path

from ..views import privacy

urlpatterns = [
    path("projects/<uuid:pk>/privacy/", privacy.ledgers, name="ledgers"),
    path("populations/<uuid:pk>/ledger/", privacy.ledger, name="ledger"),
    path("populations/<uuid:pk>/allowance/", privacy.allowance, name="allowance"),
    path("releases/<uuid:pk>/activity/", privacy.activity, name="release_activity"),
    path("releases/<uuid:pk>/preview/", privacy.new_preview, name="privacy_preview_new"),
    path("previews/<uuid:pk>/", privacy.preview, name="privacy_preview"),
    path("queries/<uuid:pk>/review/", privacy.review, name="check_review"),
]
