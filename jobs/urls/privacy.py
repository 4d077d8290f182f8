from django.urls import path

from ..views.privacy import activity, ledger, preview

urlpatterns = [
    path("projects/<uuid:pk>/privacy/", ledger.ledgers, name="ledgers"),
    path("populations/<uuid:pk>/ledger/", ledger.ledger, name="ledger"),
    path("populations/<uuid:pk>/allowance/", ledger.allowance, name="allowance"),
    path("releases/<uuid:pk>/activity/", activity.activity, name="release_activity"),
    path("releases/<uuid:pk>/preview/", preview.new_preview, name="privacy_preview_new"),
    path("previews/<uuid:pk>/", preview.preview, name="privacy_preview"),
    path("queries/<uuid:pk>/review/", activity.review, name="check_review"),
]
