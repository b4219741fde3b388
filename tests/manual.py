"""Runs the commands of a how-to page, so that the page cannot go stale."""

import os
import re
import shlex
from pathlib import Path
from unittest import mock

from tests.helpers import ROOT


def blocks_in(page, language):
    text = (ROOT / "docs" / "how-to" / f"{page}.md").read_text(encoding="utf-8")
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL)


def commands_in(page):
    """Each `kolisten` line of the page's sh blocks, as the variables set before it and its arguments."""
    for block in blocks_in(page, "sh"):
        for line in block.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            start = next((place for place, word in enumerate(words) if "=" not in word), 0)
            if words[start : start + 1] == ["kolisten"]:
                yield dict(word.split("=", 1) for word in words[:start]), words[start + 1 :]


def follow(page, kolisten, exits=(0,), **instead):
    """Runs the page's commands in order with the `kolisten` fixture, and gives each one's result.

    A command that would not end, or needs people, is handed to a function of its name: `serve=cast_votes` gets the
    arguments after `serve`.
    """
    results = []
    for variables, arguments in commands_in(page):
        arguments, target = (arguments[:-2], arguments[-1]) if arguments[-2:-1] == [">"] else (arguments, None)
        with mock.patch.dict(os.environ, variables):
            if arguments[0] in instead:
                results.append(instead[arguments[0]](*arguments[1:]))
                continue
            done = kolisten(*arguments)
        assert done.code in exits, f"kolisten {shlex.join(arguments)}\n{done.out}\n{done.err}"
        if target:
            Path(target).write_text(done.out, encoding="utf-8")
        results.append(done)
    assert results, f"{page} has no commands"
    return results
