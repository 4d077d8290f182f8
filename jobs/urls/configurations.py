from django.urls import path

from ..views import configurations

urlpatterns = [
    path("datasets/<uuid:pk>/configure/", configurations.configure, name="configure"),
    path("datasets/<uuid:pk>/import/", configurations.import_spec, name="configuration_import"),
    path("configurations/<uuid:pk>/", configurations.edit, name="configuration"),
    path("configurations/<uuid:pk>/clone/", configurations.clone, name="configuration_clone"),
    path("configurations/<uuid:pk>/spec/", configurations.export, name="configuration_export"),
]
