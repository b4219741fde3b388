"""A wide table, as Google Forms writes it: a row for each listener, and a column for each clip or system."""

import pandas as pd

from kolisten.evaluation.files.limits import MOST_ROWS
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.votes.importers.clip_names import ClipId, audio_columns, clips_named
from kolisten.evaluation.votes.importers.scores import holds_scores
from kolisten.evaluation.votes.importers.sheet import Sheet, numbered

_ADDRESS = r"[^@\s]+@[^@\s]+"


def fits(sheet: Sheet) -> bool:
    if any(map(sheet.has, ("system", "system_a", "system_b", "clip"))):
        return False
    return "systems" in sheet.declared.columns or not (sheet.has("sentence") or audio_columns(sheet))


def read(sheet: Sheet) -> Sheet:
    clips = _clip_columns(sheet)
    if not clips or (sheet.has("sentence") and not sheet.has("listener")):
        return sheet
    headings = {clip: name for name, clip in clips.items()}
    if twice := [f'"{name}" and "{headings[clip]}"' for name, clip in clips.items() if headings[clip] != name]:
        name = next(iter(clips))
        form = name.replace(clips[name].system, "{system}", 1).replace(clips[name].sentence, "{sentence}", 1)
        problem = f"{twice[0]} are about the same clip, so they may be two questions. Choose one by its form."
        raise sheet.unclear(problem, columns={"clips": form})
    systems = list(dict.fromkeys(clip.system for clip in clips.values()))
    sheet.tell(f"read as a wide table of {len(clips):,} columns of scores, for the systems {some_of(systems)}.")
    rest = sheet.table.drop(columns=list(clips)).rename(columns={"score": "score (own)"})
    if unused := [
        name for name in rest.columns if name not in ("listener", "sentence") and holds_scores(sheet.text(name))
    ]:
        sheet.tell(f"these columns of numbers name no clip, and are not taken for scores: {some_of(unused)}.")
    if unread := [name for name in rest.columns if any(all(part in name for part in clip) for clip in headings)]:
        sheet.tell(f"these columns name a clip, but are not read as its scores: {some_of(unread)}.")
    if not sheet.has("listener"):
        rest["listener"] = _listeners(sheet)
    ids = {name: {part: text for part, text in clip._asdict().items() if text} for name, clip in clips.items()}
    return _stacked(sheet, rest, ids)


def read_transposed(sheet: Sheet) -> Sheet:
    """A row for each clip, and a column for each listener."""
    ids = {name: {"listener": name} for name in map(sheet.column, sheet.listed("listeners"))}
    return _stacked(sheet, sheet.table.drop(columns=list(ids)), ids)


def _stacked(sheet: Sheet, rest: pd.DataFrame, ids: dict[str, dict[str, str]]) -> Sheet:
    """A row for each filled cell of the columns in `ids`, with the ids that its heading gives."""
    if len(ids) * len(sheet.table) > MOST_ROWS:
        raise sheet.error(f"the table is over the limit of {MOST_ROWS:,} votes. Split it.")
    votes = [rest.assign(**given, score=sheet.text(name))[sheet.text(name) != ""] for name, given in ids.items()]
    return sheet.holding(pd.concat(votes).sort_index(kind="stable"))


def _clip_columns(sheet: Sheet) -> dict[str, ClipId]:
    if systems := sheet.listed("systems"):
        return {name: ClipId(name, "") for name in map(sheet.column, systems)}
    if (sheet.has("score") or sheet.has("heard")) and "clips" not in sheet.declared.columns:
        return {}
    headings = [name for name in sheet.table.columns if name != "listener" and holds_scores(sheet.text(name))]
    return clips_named(headings, sheet)


def _listeners(sheet: Sheet) -> list[str]:
    """Each row is a listener of its own, unless the form collected e-mail addresses."""
    for name in sheet.table.columns:
        if sheet.text(name).str.fullmatch(_ADDRESS).all():
            return numbered("listener", sheet.text(name).str.casefold())
    return [f"row-{row}" for row in sheet.table.index]
