"""A batch's results from Amazon Mechanical Turk, in which one assignment may hold several clips."""

import re
from collections import Counter, defaultdict

import pandas as pd

from kolisten.evaluation.files import cells
from kolisten.evaluation.files.text import loose, some_of
from kolisten.evaluation.votes.importers.guessing import ALIASES, score_columns
from kolisten.evaluation.votes.importers.sheet import BATCH_FIELD, Sheet, text_of

_NUMBERED = re.compile(r"(?P<before>.*?)[_.-]?(?P<number>\d+)(?P<after>\D*)")
_TICKED = ("true", "on")
_ANSWERS = {loose(name) for ours in ("score", "winner", "heard") for name in (ours, *ALIASES[ours])}


def fits(sheet: Sheet) -> bool:
    return any(map(BATCH_FIELD.fullmatch, sheet.table.columns))


def read(sheet: Sheet) -> Sheet:
    sheet.tell("read as a batch from Mechanical Turk.")
    table = sheet.table
    if (status := sheet.find("AssignmentStatus")) and (rejected := sheet.text(status).str.lower() == "rejected").any():
        sheet.tell(f"rejected assignments are left out: {rejected.sum():,}.")
        table = table[~rejected]
    if packed := sheet.find("Answer.taskAnswers"):
        answers = pd.DataFrame(list(map(cells.fields, text_of(table[packed]))), table.index, dtype="str")
        table = table.drop(columns=packed).assign(**{f"Answer.{name}": answers[name] for name in answers.columns})
    sheet = sheet.holding(_one_row_a_clip(_radio_buttons_joined(table)))
    fields = {name: field for name in sheet.table.columns if (field := BATCH_FIELD.fullmatch(name))}
    bare = {name: fields[name][2] if name in fields else name for name in sheet.table.columns}
    counts = Counter(map(loose, bare.values()))
    bare = {name: short for name, short in bare.items() if counts[loose(short)] == 1}
    if _ANSWERS.isdisjoint([*map(loose, bare.values()), *sheet.declared.columns]):
        scores = score_columns(sheet, [name for name, field in fields.items() if field[1].lower() == "answer"])
        if len(scores) > 1:
            problem = f"the score could be in any of these columns: {some_of(scores)}. Name it with `columns`."
            raise sheet.unclear(problem, columns={"score": scores[0]})
        bare |= dict.fromkeys(scores, "score")
    return sheet.holding(sheet.table.rename(columns=bare))


def _radio_buttons_joined(table: pd.DataFrame) -> pd.DataFrame:
    """A crowd form writes a group of buttons as Answer.rating.1 … Answer.rating.5, each true or false."""
    groups: dict[str, dict[str, pd.Series[bool]]] = defaultdict(dict)
    for name in table.columns:
        if BATCH_FIELD.fullmatch(group := name.rpartition(".")[0]):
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
    clips: dict[int | None, dict[str, str]] = defaultdict(dict)
    for name in filter(BATCH_FIELD.fullmatch, table.columns):
        if parts := _NUMBERED.fullmatch(name):
            clips[int(parts["number"])][name] = parts["before"] + parts["after"]
    # Input.audio beside Input.audio2 is a first clip. Answer.volume beside Answer.volume2 is just another question.
    clips[None] = {stem: stem for fields in clips.values() for stem in fields.values() if stem in table.columns}
    twins = set() if _is_clip(clips[None]) else set(clips.pop(None))
    without_twins = ({name: stem for name, stem in own.items() if stem not in twins} for own in clips.values())
    whole = [fields for fields in without_twins if _is_clip(fields) and len(set(fields.values())) == len(fields)]
    if not whole:
        return table
    numbered = {name for fields in whole for name in fields}
    shared = [name for name in table.columns if name not in numbered]
    parts_of_rows = [table[[*shared, *fields]].rename(columns=fields) for fields in whole]
    return pd.concat(parts_of_rows).sort_index(kind="stable")


def _is_clip(fields: dict[str, str]) -> bool:
    """A clip has both an input and an answer."""
    return len({name[0].casefold() for name in fields}) == 2
