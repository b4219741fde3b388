"""Rewrites a message for the command line: `max_plays=3` becomes --max-plays 3."""

import ast
import re
import shlex
from collections.abc import Iterator

from kolisten.evaluation.study.settings import OPTIONS

# A flag that is repeated for each item has no plural.
_FLAGS = {"systems": "system", "anchors": "anchor", "columns": "column"} | {each.path: each.flag for each in OPTIONS}


def as_flags(message: str) -> str:
    """The message with each setting as a flag. `problems.py` shows how a message names a setting."""
    rewritten = re.sub(r"`([^`\n]+)`", lambda quoted: _rewritten(quoted[1]) or quoted[0], message)
    return re.sub(r"(?m)^`(kolisten [^`\n]+)`$", r"\1", rewritten)  # a line of its own is there to be pasted


def as_command(call: str) -> str:
    """The command that does what a call such as configure('study', sitting=5) does."""
    return (_rewritten(call) or call).strip("`")


def _rewritten(code: str) -> str | None:
    try:
        (statement,) = ast.parse(code).body
    except (SyntaxError, ValueError):
        return None
    match statement:
        case ast.Expr(ast.Name(name)):
            return _flag(name)
        case ast.Assign([ast.Name(name)], value):
            return " ".join(_words(name, value))
        case ast.Expr(ast.Call(ast.Name(command), arguments, keywords)):
            options = (word for keyword in keywords for word in _words(keyword.arg or "", keyword.value))
            return f"`{' '.join(['kolisten', command, *map(_typed, arguments), *options])}`"
    return None


def _flag(name: str) -> str:
    return "--" + _FLAGS.get(name, name).replace("_", "-")


def _words(name: str, value: ast.expr) -> Iterator[str]:
    match value:
        case ast.Constant(True):
            yield _flag(name)
        case ast.Constant(False):
            yield _flag(f"no_{name}")
        case ast.Constant(None):
            yield f"--off {name.replace('_', '-')}"
        case ast.List(items):
            yield from (f"{_flag(name)} {_typed(item)}" for item in items)
        case ast.Dict(keys, values):
            for key, item in zip(map(_text, keys), values, strict=True):
                is_part = f"{name}.{key}" in _FLAGS
                yield from _words(f"{name}.{key}", item) if is_part else _words(name, _pair(key, item))
        case _:
            yield f"{_flag(name)} {_typed(value)}"


def _pair(key: str, value: ast.expr) -> ast.Constant:
    return ast.Constant(f"{key}={_text(value)}")


def _text(value: ast.expr | None) -> str:
    return str(value.value) if isinstance(value, ast.Constant) else ast.unparse(value) if value else ""


def _typed(value: ast.expr) -> str:
    text = _text(value)
    return text if re.fullmatch(r"[\w@%+=:,./-]+", text) else shlex.quote(text)
