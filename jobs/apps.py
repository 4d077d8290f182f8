from importlib import import_module

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class JobsConfig(AppConfig):
    name = "jobs"

    def ready(self) -> None:
        from .models.append_only import make_append_only

        post_migrate.connect(make_append_only, sender=self)
        import_module("jobs.actions.signins")
        import_module("synthweb.checks")
