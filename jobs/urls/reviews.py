from django.urls import path

from ..views import reviews

urlpatterns = [
    path("queue/", reviews.queue, name="queue"),
    path("runs/<uuid:pk>/decision/", reviews.review, name="review"),
    path("runs/<uuid:pk>/ask/", reviews.ask, name="review_request"),
    path("runs/<uuid:pk>/comment/", reviews.comment, name="comment"),
]
