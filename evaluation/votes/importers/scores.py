"""A score as forms write it: 4, 4,5, "4점", "3 - 보통", "Good (4)" or "Excellent"."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.files.text import loose
from kolisten.evaluation.study.scales import QUALITY
from kolisten.evaluation.votes.importers.sheet import Sheet

_NUMBER = r"[+-]?\d+(?:[.,]\d+)?"
_WORDS = r"[^\W\d_]\D*"
_NUMBER_FIRST = re.compile(rf"\(?({_NUMBER})(?:점|(?:점?\s*[-–—:.=()]\s*|점?\s+){_WORDS})")
_NUMBER_LAST = re.compile(rf"{_WORDS}?(?:\(|[:=]\s*|\s[-–—]\s)({_NUMBER})점?\)?")
# Only the English labels: Korean forms use 좋음 for different points.
_LABELS = {loose(label.en): point for point, label in zip(QUALITY.points, QUALITY.labels, strict=True)}
# The five steps of an opinion, as survey tools word them. A scale of seven has other words, and is refused.
_OPINIONS = {"natural": "unnatural", "similar": "dissimilar", "clear": "unclear", "agree": "disagree"}
_STEPS = {**dict.fromkeys(["very", "completely", "strongly", "extremely"], 2), "somewhat": 1, "mostly": 1}
for _good, _bad in _OPINIONS.items():
    _LABELS |= {f"neither{_good}nor{_bad}": 3, f"equally{_good}and{_bad}": 3}
    _LABELS |= {word + end: 3 + sign * step for word, step in _STEPS.items() for end, sign in ((_good, 1), (_bad, -1))}


def score_in(cell: str, *, decimal_comma: bool = False, labels: bool = True) -> float:
    """`labels` is off in a column that has numbers, whose scale may not be the one that "Good" belongs to."""
    if cell.startswith(("[", "{")) and len(answers := cells.fields(cell)) == 1:  # as in [{"rating": 4}]
        [cell] = answers.values()
    text = unicodedata.normalize("NFKC", cell[:200]).strip().replace("−", "-")
    if labelled := _NUMBER_FIRST.fullmatch(text) or _NUMBER_LAST.fullmatch(text):
        return cells.number(labelled[1], decimal_comma=decimal_comma)
    if labels and (point := _LABELS.get(loose(text.partition(" - ")[0]))):
        return point
    return cells.number(cell, decimal_comma=decimal_comma)


def holds_scores(column: "pd.Series[str]") -> bool:
    """Whether most of a column's filled cells are scores. The few that are not will be refused by row."""
    filled = [cell for cell in column[column != ""].iloc[:1000].tolist() if not cells.is_missing(cell)]
    return 2 * sum(map(_is_score, filled)) > len(filled)


def has_texts(sheet: Sheet) -> bool:
    """In a wide MUSHRA table, `reference` holds the hidden reference's scores, and no sentences."""
    if not sheet.has("reference") or (sheet.text("reference") == "").all():
        return False
    return sheet.has("heard") or not holds_scores(sheet.text("reference"))


def further_scales(sheet: Sheet) -> list[str]:
    """The `score_<name>` columns. One such as score_comment is no scale."""
    return [name for name in sheet.table.columns if name.startswith("score_") and holds_scores(sheet.text(name))]


def also_missing(given: Iterable[str], sheet: Sheet) -> dict[str, str]:
    """What to declare so that these cells, too, count as no answer."""
    return {"missing": ",".join([*sheet.listed("missing"), *given])}


def _is_score(cell: str) -> bool:
    try:
        score_in(cell, decimal_comma=True)
    except ValueError:
        return False
    return True
