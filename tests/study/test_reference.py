"""Holds the manual's two reference pages to the code."""

import re

import pytest
import typer

from kolisten.cli import app
from kolisten.evaluation.study.settings import OPTIONS, Settings
from tests.helpers import ROOT

COMMANDS = typer.main.get_command(app).commands


def page(name):
    return (ROOT / "docs" / "reference" / f"{name}.md").read_text(encoding="utf-8")


def test_each_setting_stands_once_with_its_flag_and_default():
    def shown(default):
        return {True: "on", False: "off"}[default] if isinstance(default, bool) else str(default)

    rows = re.findall(r"^\| `(\S+)` \| `--(\S+)` \| ?(\S*) \|", page("settings"), re.MULTILINE)
    assert rows == [
        (option.path, option.flag, "" if option.default in (None, "", (), {}) else shown(option.default))
        for option in OPTIONS
    ]


def test_every_setting_has_an_option_but_those_that_commands_keep():
    offered = {option.path.partition(".")[0] for option in OPTIONS}
    assert Settings.model_fields.keys() - offered == {"condition", "same_questions"}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_stands_once_with_all_its_options(name):
    table, _, shared = page("commands").partition("## Options of `report` and `gate`")
    [row] = re.findall(rf"^\| `{name} .*", table, re.MULTILINE)
    documented = set(re.findall(r"`(--[\w-]+)", row + (shared if name in ("report", "gate") else "")))
    if name == "configure":
        documented |= {f"--{option.flag}" for option in OPTIONS}
    assert documented == {parameter.opts[0] for parameter in COMMANDS[name].params if parameter.opts[0][0] == "-"}


def test_help_shows_a_newcomers_commands_first(kolisten):
    assert re.findall(r"^│ (\w+) ", kolisten("--help").out, re.MULTILINE)[:4] == ["wizard", "build", "serve", "report"]
