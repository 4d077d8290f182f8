import re
import sys

from django.core.management import get_commands

from synthweb.command import main


def test_help_lists_the_products_commands_and_no_others(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["synthweb", "--help"])
    main()

    listed = re.findall(r"^  (\w+)", capsys.readouterr().out, re.MULTILINE)
    assert set(listed) == {name for name, app in get_commands().items() if app == "jobs"}
