"""One set of templates gives both HTML and Markdown. In either, users' text stays text."""

import operator
import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from kolisten.report import layout
from kolisten.report.prose import findings, notices, numbers, terms, verdicts
from kolisten.report.translation import _, counted

# An underscore inside a word means nothing to Markdown. The last two would start a link.
_MARKDOWN_MARKS = re.compile(r"[\\`*\[\]|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def escape_markdown(value: Any) -> Markup:
    if isinstance(value, Markup):
        return value
    return Markup(_MARKDOWN_MARKS.sub(r"\\\g<0>", " ".join(str(value).splitlines())).translate(_ENTITIES))


@cache
def _environment(suffix: str) -> Environment:
    environment = Environment(
        loader=PackageLoader("kolisten.report"),
        autoescape=True,
        finalize=escape_markdown if suffix == "md" else None,
        undefined=StrictUndefined,
        extensions=["jinja2.ext.do"],
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(estimate=numbers.estimate, filled=numbers.filled, kind_of=numbers.kind_of, layout=layout)
    environment.globals.update(_=_, terms=terms, decided=verdicts.decided, doubted=notices.doubted)
    environment.globals.update(stated=numbers.stated, caption=findings.caption, verdict=verdicts.verdict)
    environment.filters.update(
        written=numbers.written,
        counted=counted,
        number=numbers.number,
        measure_name=terms.measure_name,
        measure_title=terms.measure_title,
        ranked_title=terms.ranked_title,
        one_line=lambda markup: Markup(" ".join(markup.split())),
    )
    environment.tests["contains"] = operator.contains
    return environment


def render_page(name: str, **context: Any) -> str:
    """A .html or .md template. It draws with the macros of `ui`, which each format has its own version of."""
    suffix = name.rpartition(".")[2]
    environment = _environment(suffix)
    page = environment.get_template(name).render(ui=environment.get_template(f"ui.{suffix}").module, **context)
    lines = "\n".join(line.strip() for line in page.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", lines).strip() + "\n"
