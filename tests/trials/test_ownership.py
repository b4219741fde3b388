"""Nothing outside trials/ asks which kind of trial a study has, so a new kind needs no change there."""

import ast
import re

from kolisten.evaluation.study.listening_tests import TESTS
from tests.helpers import ROOT

NAMES = {*TESTS, *(test.trial for test in TESTS.values())}
KIND_MODULE = re.compile(rf"\.trials\.({'|'.join({test.trial for test in TESTS.values()})})$")
IN_TEMPLATE = re.compile(rf"""\.(trial|test|name) *(==|!=|in|not in) *[(\[]?["']({"|".join(NAMES)})["']""")
OF_A_KIND = {"trial", "test", "name"}


def names_a_kind(node):
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        return any(map(names_a_kind, node.elts))
    return isinstance(node, ast.Constant) and node.value in NAMES


def asks(node):
    if isinstance(node, ast.Compare):
        sides = [node.left, *node.comparators]
        return any(map(names_a_kind, sides)) and any(
            OF_A_KIND & set(re.findall(r"[a-z]+", ast.unparse(s))) for s in sides
        )
    if isinstance(node, ast.Dict):  # a table with a row for each kind
        return sum(map(names_a_kind, node.keys)) > 2
    if isinstance(node, ast.MatchValue):
        return names_a_kind(node.value)
    return isinstance(node, ast.ImportFrom) and bool(KIND_MODULE.search(node.module or ""))


def test_no_code_outside_trials_asks_for_the_kind():
    found = []
    for path in (path for top in ("evaluation", "storage", "kolisten") for path in (ROOT / top).rglob("*")):
        if path.suffix == ".py" and path.parent.name != "trials":
            found += [f"{path}:{node.lineno}" for node in ast.walk(ast.parse(path.read_bytes())) if asks(node)]
        elif path.suffix in (".jinja", ".html", ".md", ".tex"):
            found += [f"{path}: {asked[0]}" for asked in IN_TEMPLATE.finditer(path.read_text(encoding="utf-8"))]
    assert not found, "\n".join(found)


def test_the_search_finds_each_way_of_asking():
    ways = [
        'design.trial == "mushra"',
        'settings.test not in ("cmos", "ab")',
        '{"rating": 1, "comparison": 2, "mushra": 3}',
        "from kolisten.evaluation.trials.mushra import Mushra",
    ]
    assert all(any(map(asks, ast.walk(ast.parse(way)))) for way in ways)
    assert IN_TEMPLATE.search('{% if design.trial == "rating" %}')
