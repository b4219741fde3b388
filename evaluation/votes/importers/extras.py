"""A table's other columns: what is known about listeners, and what automatic predictors made of the clips."""

import re
from collections.abc import Collection, Iterator
from functools import partial

import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.files.text import loose
from kolisten.evaluation.votes.columns import ABOUT, PREDICTOR
from kolisten.evaluation.votes.importers.parsing import parse_column
from kolisten.evaluation.votes.importers.sheet import Sheet

_PREDICTORS = re.compile(
    r"(?i)utmos|dnsmos|nisqa|wv_?mos|mosnet|ssl_?mos|scoreq|pesq|polqa|stoi|visqol|mcd|secs|rmse|bertscore|^pred|_pred"
)
_NO_PREDICTOR = re.compile(r"(?i)dur|len|time|sec(?!s)|_s$|snr|rate|size|lufs|loud")
_PERSONAL = {
    "name",
    "fullname",
    "username",
    "firstname",
    "lastname",
    "phone",
    "이름",
    "성명",
    "성함",
    "연락처",
    "전화번호",
}
_MOST_OTHER_COLUMNS = 200


def extra_columns(sheet: Sheet, tidy: pd.DataFrame, known: Collection[str]) -> Iterator[tuple[str, "pd.Series[str]"]]:
    """`about:<name>` columns of text and `predictor:<name>` columns of numbers, for the rows of `sheet`."""
    named = [sheet.column(name) for name in sheet.declared.columns.get("predictor", "").split(",") if name]
    others = [name for name in sheet.table.columns if name and name not in known]
    for name in dict.fromkeys([*named, *others[:_MOST_OTHER_COLUMNS]]):
        if name.startswith((ABOUT, PREDICTOR)):
            yield name, sheet.table[name]
        elif name in named or _PREDICTORS.search(name) or _measures_clips(sheet, name, tidy):
            yield PREDICTOR + name, parse_column(sheet, name, cells.number, float)
        elif loose(name) not in _PERSONAL and not (text := sheet.text(name)).str.contains("@", regex=False).any():
            yield ABOUT + name, text
    answers = {cell: cells.fields(cell) for cell in tidy["listener_answers"].unique()}
    for question in dict.fromkeys(question for own in answers.values() for question in own):
        yield ABOUT + question, tidy["listener_answers"].map(partial(_answer, answers, question)).astype("str")


def _measures_clips(sheet: Sheet, name: str, tidy: pd.DataFrame) -> bool:
    """A column of fractions that is the same for all who heard a clip, but differs between a system's clips."""
    if _NO_PREDICTOR.search(name) or not pd.to_numeric(sheet.text(name).iloc[:50], errors="coerce").mod(1).gt(0).any():
        return False
    values = pd.to_numeric(sheet.text(name), errors="coerce")
    if (values.isna() & (sheet.text(name) != "")).any():
        return False
    by_clip = values.groupby([tidy["system"].to_numpy(), tidy["sentence"].to_numpy()]).agg(["nunique", "count"])
    shared = by_clip["count"].max() > 1 and by_clip["nunique"].max() == 1
    return bool(shared and values.nunique() > max(tidy["system"].nunique(), tidy["sentence"].nunique()))


def _answer(answers: dict[str, dict[str, str]], question: str, cell: str) -> str:
    return answers[cell].get(question, "")
