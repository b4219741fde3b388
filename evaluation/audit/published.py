"""Sets a table of published figures against the runs."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from kolisten.evaluation.audit.checks import FAILED, SMOKE, RunCheck
from kolisten.evaluation.audit.figures import TOLERANCE, agree, read_figure, rounding_of, shown
from kolisten.evaluation.audit.index import RUN_COLUMN, run_id
from kolisten.evaluation.audit.outcome import CheckStatus, Outcome
from kolisten.evaluation.audit.runs import names_agree
from kolisten.evaluation.files.spreadsheet import restore
from kolisten.evaluation.files.tables import read_table
from kolisten.evaluation.files.text import loose, some_of
from kolisten.evaluation.problems import InputError

MOST_FIGURES = 10_000

_COARSEST_ROUNDING = 0.005  # to a whole per cent
_COLUMNS = {
    "model": ("model_name", "model_id", "system", "모델", "모델명", "시스템"),
    "dataset": ("dataset_name", "data", "test_set", "benchmark", "corpus", "데이터셋", "데이터"),
    "cer": ("published_cer", "published", "value", "figure", "score", "문자 오류율"),
    "run": RUN_COLUMN[1:-1],
}
_NOT_A_DATASET = re.compile(
    r"(rank|순위|no|id|n|year|date|size|params|parameters|rtfx?|)|(avg|average|mean|평균).*|.*wer"
)
_NOT_A_MODEL = ("total", "sum", "average", "mean", "합계", "평균")
_CER_WORD = re.compile(r"(?<![a-z])cer(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class PublishedFigure:
    row: str
    model: str
    dataset: str
    run: str
    written: str
    value: float
    tolerance: float

    def __str__(self) -> str:
        return f"{' on '.join(filter(None, (self.model, self.dataset)))}, {self.written} ({self.row})"

    def as_percentage(self) -> "PublishedFigure":
        if self.written.endswith("%"):
            return self
        return replace(self, value=self.value / 100, tolerance=self.tolerance / 100)


def read_published(path: Path) -> list[PublishedFigure]:
    """A row for each figure, or a row for each model with a column for each dataset."""
    table = read_table(path, _COLUMNS, required=["model"]).map(restore)
    table = table[~table["model"].map(loose).isin(_NOT_A_MODEL)]
    if "cer" not in table and "dataset" in table:
        raise InputError(f'{path}: no column is called "cer". The header has: {some_of(list(table.columns), 20)}.')
    columns = ["cer"] if "cer" in table else [name for name in table.columns if _holds_figures(name, table[name])]
    if len(table) * len(columns) > MOST_FIGURES:
        raise InputError(f"{path}: the table is over the limit of {MOST_FIGURES:,} figures. Split it.")
    figures = [figure for column in columns for figure in _figures_in(table, column, path)]
    if not figures:
        raise InputError(f'{path}: there are no figures. Give "model", "dataset" and "cer", or a column a dataset.')
    return figures


def check_published(path: Path, figures: Sequence[PublishedFigure], checks: Sequence[RunCheck]) -> Outcome:
    outcome = Outcome(f"Published figures in {path}", compared=True)
    results = [check for check in checks if FAILED not in check.outcome.labels]
    named = [[check for check in results if _is_about(figure, check)] for figure in figures]

    def behind(figures: Sequence[PublishedFigure]) -> list[list[RunCheck]]:
        return [[c for c in about if _gives(c, figure)] for figure, about in zip(figures, named, strict=True)]

    percentages = [figure.as_percentage() for figure in figures]
    if sum(map(bool, behind(percentages))) > sum(map(bool, behind(figures))):
        figures = percentages
        outcome.facts.append("The figures are read as percentages, since more of them then fit their runs.")

    backed, published = 0, set()
    for figure, about, giving in zip(figures, named, behind(figures), strict=True):
        published |= set(giving)
        if any(check.outcome.status is CheckStatus.OK and SMOKE not in check.outcome.labels for check in giving):
            backed += 1
        elif giving:
            outcome.gaps.append(f"Not confirmed: {figure} rests on {_described(giving[0])}.")
        elif full := [check for check in about if SMOKE not in check.outcome.labels]:
            published |= set(full)
            outcome.mismatches.append(f"Differs: {figure} is not given by {', '.join(map(_described, full))}.")
        else:
            outcome.gaps.append(f"No run: {figure}.")
    outcome.facts.append(f"{backed:,} of {len(figures):,} figures were recomputed from a ledger.")
    outcome.facts += [f"Never published: {_described(check)}." for check in checks if check not in published]
    return outcome


def _figures_in(table: pd.DataFrame, column: str, path: Path) -> Iterator[PublishedFigure]:
    signed = table[column].str.endswith("%")
    rounding = {sign: rounding_of(table[column][signed == sign], 0) for sign in (True, False)}
    for row, cells in zip(table.index, table.to_dict("records"), strict=True):
        written = cells[column]
        try:
            value = read_figure(written)
        except ValueError as error:
            raise InputError(f'{path}, row {row}: {column} "{written[:40]}" {error}.') from None
        if math.isnan(value):
            continue
        if not cells["model"]:
            raise InputError(f"{path}, row {row}: the model is empty. Fill it in.")
        dataset = cells.get("dataset", "") if column == "cer" else _CER_WORD.sub("", column).strip(" _-()%")
        tolerance = rounding[written.endswith("%")]
        yield PublishedFigure(f"row {row}", cells["model"], dataset, cells.get("run", ""), written, value, tolerance)


def _holds_figures(name: str, cells: "pd.Series[str]") -> bool:
    if name in _COLUMNS or _NOT_A_DATASET.fullmatch(loose(name)):
        return False
    return bool(cells.str.fullmatch(r"[\d.,]+\s*%?").any())


def _is_about(figure: PublishedFigure, check: RunCheck) -> bool:
    run = check.run
    return (
        names_agree(figure.model, run.model)
        and (not figure.dataset or not run.dataset or names_agree(figure.dataset, run.dataset))
        and (not figure.run or run_id(figure.run) == run_id(run.name))
    )


def _gives(check: RunCheck, figure: PublishedFigure) -> bool:
    stated = check.run.summary.cer if check.run.summary else None
    rates = check.rates.values() if stated is None else [stated]
    tolerance = min(max(figure.tolerance, TOLERANCE), _COARSEST_ROUNDING)
    return any(agree(figure.value, rate, tolerance) for rate in rates)


def _described(check: RunCheck) -> str:
    stated = check.run.summary.cer if check.run.summary else None
    status = [] if check.outcome.status in (CheckStatus.OK, CheckStatus.UNCHECKED) else [check.outcome.status.value]
    about = [*([] if stated is None else [f"cer {shown(stated)}"]), *check.outcome.labels, *status]
    return f"{check.outcome.subject} [{', '.join(about)}]" if about else check.outcome.subject
