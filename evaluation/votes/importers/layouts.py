"""Brings a table to the standard layout: a row for each vote, with its listener, sentence and system or pair."""

import re
from dataclasses import replace

from kolisten.evaluation.files.headers import Headers
from kolisten.evaluation.files.text import loose, some_of
from kolisten.evaluation.votes.importers import arena, forms, jspsych, mturk, p808, qualtrics, webmushra
from kolisten.evaluation.votes.importers.clip_names import with_clip_ids
from kolisten.evaluation.votes.importers.guessing import ALIASES, guess_columns, other_system, question_column
from kolisten.evaluation.votes.importers.scores import further_scales
from kolisten.evaluation.votes.importers.sentences import with_true_sentences
from kolisten.evaluation.votes.importers.sheet import IDS, NO_COLUMN, PAIR, Sheet, UnclearTable, text_of

_TOOLS = (webmushra, qualtrics, jspsych, p808, mturk, arena)
# Names in `columns` that say how to read the table, and do not stand for one column.
_RULES = ("clips", "systems", "listeners", "predictor", "missing", "sides", "sheet")
_NAMEABLE = (
    *IDS,
    "score",
    "reference",
    "heard",
    *PAIR,
    "winner",
    "category",
    "speaker",
    "seconds",
    "time",
    "clip",
    "study",
)
_TOTALS = ("total", "sum", "average", "avg", "mean", "median", "sd", "std", "stdev", "합계", "평균", "표준편차")
_FURTHER_SCALE = re.compile(r"score_\w+")


def standard_layout(sheet: Sheet) -> Sheet:
    if sheet.is_export:
        return _as_declared(sheet)
    sheet = _without_totals(sheet)
    for tool in _TOOLS:
        if tool.fits(sheet):
            sheet = tool.read(sheet)
    sheet = _as_declared(replace(sheet, seen=tuple(sheet.table.columns)))
    names = Headers(sheet.source, ALIASES, ()).rename(list(sheet.table.columns))
    sheet = sheet.holding(sheet.table.set_axis(names, axis="columns"))
    _require_one_system_column(sheet)
    if sheet.listed("listeners"):
        sheet = forms.read_transposed(sheet)
    elif forms.fits(sheet):
        sheet = forms.read(sheet)
    sheet = with_true_sentences(with_clip_ids(sheet))
    _require_columns(sheet)
    return _of_one_question(sheet)


def _without_totals(sheet: Sheet) -> Sheet:
    """In a wide table, a row of sums or means below the votes would pass for one more listener."""
    while len(sheet.table) > 1 and len(sheet.table.columns):
        label = text_of(sheet.table.iloc[:, 0])
        if loose(label.iloc[-1]) not in _TOTALS or (label == label.iloc[-1]).sum() > 1:
            break
        sheet.tell(f'row {label.index[-1]} is called "{label.iloc[-1]}", so it is not taken for a vote.')
        sheet = sheet.holding(sheet.table.iloc[:-1])
    return sheet


def _as_declared(sheet: Sheet) -> Sheet:
    sheet = _with_absent_ids(sheet)
    columns = {**sheet.implied, **{ours: name for ours, name in sheet.declared.columns.items() if ours not in _RULES}}
    columns |= {ours: f"no {ours}" for ours in IDS if sheet.has(f"no {ours}") and columns.get(ours) == NO_COLUMN}
    if unknown := [name for name in columns if name not in _NAMEABLE and not _FURTHER_SCALE.fullmatch(name)]:
        raise sheet.unclear(
            f'`columns` cannot name a "{unknown[0]}". Choose from {", ".join((*_NAMEABLE, *_RULES))} and score_NAME.',
            columns=dict.fromkeys(unknown),
        )
    ours = {sheet.column(theirs): name for name, theirs in columns.items()}
    if twice := [name for name in columns if name not in ours.values()]:
        raise sheet.unclear("`columns` gives one column two meanings.", columns=dict.fromkeys(twice))
    taken = set(map(loose, ours.values()))
    others = {name: f"{name} (own)" for name in sheet.table.columns if loose(name) in taken}
    return sheet.holding(sheet.table.rename(columns=others | ours)) if ours else sheet


def _with_absent_ids(sheet: Sheet) -> Sheet:
    absent = [name for name in IDS if sheet.declared.columns.get(name) == NO_COLUMN and not sheet.has(NO_COLUMN)]
    for name in absent:
        if name != "system":
            sheet.tell(f"each row counts as another {name}, so intervals are too narrow if the same ones came again.")
    ids = {f"no {name}": "all" if name == "system" else [f"row-{row}" for row in sheet.table.index] for name in absent}
    return sheet.holding(sheet.table.assign(**ids)) if ids else sheet


def _require_one_system_column(sheet: Sheet) -> None:
    is_one = sheet.has("system") and "system" not in sheet.declared.columns and sheet.text("system").nunique() == 1
    if is_one and not any(map(sheet.has, PAIR)) and (other := other_system(sheet)):
        problem = f'the system is "{sheet.text("system").iloc[0][:40]}" in every row, but "{other}" may name systems.'
        raise sheet.unclear(f"{problem} Say with `columns` which column is the system.", columns={"system": other})


def _of_one_question(sheet: Sheet) -> Sheet:
    """Scores for different questions are never pooled. The rest go now, since their scale may be another."""
    if not (column := question_column(sheet) if sheet.has("score") else None):
        return sheet
    asked = sheet.text(column)
    conditions = (condition.partition("=") for condition in sheet.declared.where)
    if wanted := [value.strip().casefold() for name, _, value in conditions if loose(name) == loose(column)]:
        kept = asked.str.casefold().isin(wanted)
        return sheet.holding(sheet.table[kept]) if kept.any() else sheet
    raise sheet.unclear(
        f'"{column}" names several questions: {some_of(list(asked.unique()))}. Keep the rows of one.',
        where=(*sheet.declared.where, f"{column}={asked.iloc[0]}"),
    )


def _require_columns(sheet: Sheet) -> None:
    if sheet.table.columns.empty and sheet.table.empty:
        return
    if sheet.has(PAIR[0]) != sheet.has(PAIR[1]):
        raise _lacking(sheet, "a table of comparisons needs both system_a and system_b, and this one has only one")
    if missing := [name for name in IDS if not sheet.has(name) and not (name == "system" and sheet.has(*PAIR))]:
        raise _lacking(sheet, "no column is called " + " or ".join(f'"{name}"' for name in missing))
    if sheet.has(*PAIR) and not (sheet.has("winner") or sheet.has("score")):
        raise _lacking(sheet, "the table needs a winner or a score column")
    if not (sheet.has(*PAIR) or sheet.has("score") or sheet.has("reference", "heard") or further_scales(sheet)):
        raise _lacking(sheet, "the table needs a score column, or both reference and heard")


def _lacking(sheet: Sheet, problem: str) -> UnclearTable:
    # A guess must name a column as the user's file does, and not by the standard name that it has been given since.
    own = {name: seen for name, seen in zip(sheet.table.columns, sheet.seen, strict=False) if name in ALIASES}
    guess = {ours: own.get(name, name) for ours, name in guess_columns(sheet).items()}
    return sheet.unclear(f"{problem}. Say with `columns` which column is which.", columns=guess)
