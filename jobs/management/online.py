"""The base of the commands that use an instance's database."""

from django.core.management.base import BaseCommand

from synthweb.checks import CONFIGURATION


class InstanceCommand(BaseCommand):
    """Django's other checks are of the code, and import every view to make them."""

    requires_system_checks = (CONFIGURATION,)
