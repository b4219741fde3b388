"""LaTeX from templates, in which users' text stays text."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from kolisten.evaluation.files.text import printable_line

_HANGUL = re.compile("[가-힣ㄱ-ㆎ]")
# LaTeX's default font has other glyphs in the places of the first two. A bracket after \\ would start an argument.
_OWN_RULES = {"|": r"\textbar{}", '"': "''", "[": "{[}", "]": "{]}", "−": "$-$", "–": "--", "±": r"$\pm$", "`": r"\`{}"}
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[UnicodeToLatexConversionRule(RULE_DICT, {ord(k): v for k, v in _OWN_RULES.items()}), "defaults"],
    unknown_char_policy="keep",
    unknown_char_warning=False,
)


def escape_latex(value: object) -> str:
    text = " ".join(printable_line(str(value)).split())
    # Two hyphens in a name would become a dash.
    return "-{}".join(_ENCODER.unicode_to_latex(part) for part in re.split("-(?=-)", text))


def has_hangul(text: str) -> bool:
    return bool(_HANGUL.search(text))


def untypesettable(latex: str) -> list[str]:
    """The characters that have no LaTeX command and are not Hangul, such as emoji."""
    return sorted({character for character in _HANGUL.sub("", latex) if not character.isascii()})


def render_latex(name: str, **context: Any) -> str:
    return _environment().get_template(name).render(**context)


@cache
def _environment() -> Environment:
    # Jinja's usual marks, {{ and {%, are everyday LaTeX.
    return Environment(
        loader=PackageLoader("kolisten.report", "templates/paper"),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        finalize=escape_latex,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
