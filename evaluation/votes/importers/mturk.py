"""A batch's results from Amazon Mechanical Turk, in which one assignment may hold several clips."""

import re
from collections import defaultdict

import pandas as pd

from kolisten.evaluation.files.headers import Headers
from kolisten.evaluation.files.text import loose, some_of
from kolisten.evaluation.votes.importers.scores import holds_scores
from kolisten.evaluation.votes.importers.sheet import ALIASES, Sheet, text_of

_FIELD = re.compile(r"(?i)(input|answer)\.(.+)")
_NUMBERED = re.compile(r"(?P<before>.*?)[_.-]?(?P<number>\d+)(?P<after>\D*)")
_TICKED = ("true", "on")


def fits(sheet: Sheet) -> bool:
    return sheet.has("listener") and any(map(_FIELD.fullmatch, sheet.table.columns))


def read(sheet: Sheet) -> Sheet:
    sheet.tell("read as a batch from Mechanical Turk.")
    table = sheet.table
    for status in (name for name in table.columns if loose(name) == "assignmentstatus"):
        if (rejected := sheet.text(status).str.casefold() == "rejected").any():
            sheet.tell(f"rejected assignments are left out: {rejected.sum():,}.")
            table = table[~rejected]
    table = _one_row_a_clip(_radio_buttons_joined(table))
    fields = {name: field for name in table.columns if (field := _FIELD.fullmatch(name))}
    bare = {
        name: field[2] for name, field in fields.items() if field[2].casefold() not in map(str.casefold, table.columns)
    }
    table = table.rename(columns=bare)
    table = table.set_axis(Headers(sheet.source, ALIASES, ()).rename(list(table.columns)), axis="columns")
    if {"score", "winner", "heard"}.isdisjoint(table.columns):
        answers = [name for name, field in fields.items() if field[1].casefold() == "answer"]
        scored = [name for name in answers if holds_scores(text_of(table[bare.get(name, name)]))]
        if len(scored) != 1:
            raise sheet.error(
                f"the score could be in any of these columns: {some_of(scored or answers)}. "
                "Name it, as in --column score=Answer.rating."
            )
        table = table.rename(columns={bare.get(scored[0], scored[0]): "score"})
    return sheet.holding(table)


def _radio_buttons_joined(table: pd.DataFrame) -> pd.DataFrame:
    """A crowd form writes a group of buttons as Answer.rating.1 … Answer.rating.5, each true or false."""
    groups: dict[str, dict[str, pd.Series[bool]]] = defaultdict(dict)
    for name in table.columns:
        if _FIELD.fullmatch(group := name.rpartition(".")[0]):
            words = text_of(table[name]).str.casefold()
            if words.isin([*_TICKED, "false", ""]).all():
                groups[group][name] = words.isin(_TICKED)
    for group, buttons in groups.items():
        ticked = pd.DataFrame(buttons)
        if (ticked.sum(axis="columns") <= 1).all():
            chosen = (
                ticked.idxmax(axis="columns")
                .astype(str)
                .str.removeprefix(f"{group}.")
                .where(ticked.any(axis="columns"), "")
            )
            table = table.drop(columns=list(buttons)).assign(**{group: chosen})
    return table


def _one_row_a_clip(table: pd.DataFrame) -> pd.DataFrame:
    """Input.audio_1 goes with Answer.rating_1, and Input.audio_2 with Answer.rating_2."""
    clips: dict[int, dict[str, str]] = defaultdict(dict)
    for name in table.columns:
        if _FIELD.fullmatch(name) and (parts := _NUMBERED.fullmatch(name)):
            clips[int(parts["number"])][name] = parts["before"] + parts["after"]
    whole = [fields for fields in clips.values() if len({name[0].casefold() for name in fields}) == 2]
    if not whole:
        return table
    shared = [name for name in table.columns if not any(name in fields for fields in whole)]
    parts_of_rows = [table[[*shared, *fields]].rename(columns=fields) for fields in whole]
    return pd.concat(parts_of_rows).sort_index(kind="stable")
