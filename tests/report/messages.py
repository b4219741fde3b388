"""Finds every message that the report can show. `python -m tests.report.messages` prints the untranslated ones."""

import ast
import json

from jinja2 import Environment, nodes

from kolisten.evaluation.analysis.listeners import FLAGS
from kolisten.report.translation import LOCALES, catalogue

_TEMPLATES = (".html", ".md", ".jinja", ".txt", ".tex")


def _calls_in_python(source):
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name):
            yield (
                call.func.id,
                [argument.value if isinstance(argument, ast.Constant) else None for argument in call.args],
            )


def _calls_in_template(source):
    for call in Environment(extensions=["jinja2.ext.do"]).parse(source).find_all((nodes.Call, nodes.Filter)):
        arguments = [argument.value if isinstance(argument, nodes.Const) else None for argument in call.args]
        if isinstance(call, nodes.Filter):
            yield call.name, [None, *arguments]
        elif isinstance(call.node, nodes.Name):
            yield call.node.name, arguments


def messages():
    """The file in which each message first appears, by its English."""
    found = dict.fromkeys(FLAGS.values(), "listeners.py")
    for path in sorted(LOCALES.parent.rglob("*")):
        if path.suffix in (".py", *_TEMPLATES):
            calls = _calls_in_python if path.suffix == ".py" else _calls_in_template
            for name, arguments in calls(path.read_text(encoding="utf-8")):
                if name in ("_", "N_") and arguments[0]:
                    found.setdefault(" ".join(arguments[0].split()), path.name)
                elif name == "counted" and arguments[1]:
                    found.setdefault("{count} " + arguments[1], path.name)
    return found


if __name__ == "__main__":
    for english, file in messages().items():
        if english not in catalogue("ko"):
            print(f'#: {file}\nmsgid {json.dumps(english, ensure_ascii=False)}\nmsgstr ""\n')
