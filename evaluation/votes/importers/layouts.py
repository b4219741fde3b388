"""Brings a table to the standard layout: a row for each vote, with its listener, sentence and system or pair."""

from kolisten.evaluation.files.headers import Headers
from kolisten.evaluation.files.text import loose
from kolisten.evaluation.votes.importers import forms, mturk, webmushra
from kolisten.evaluation.votes.importers.clip_names import with_clip_ids
from kolisten.evaluation.votes.importers.sheet import ALIASES, IDS, PAIR, Sheet

# Names for --column that say how to read several columns, and are not columns themselves.
_RULES = ("clips", "systems", "predictor")
NAMEABLE = (*IDS, "score", "reference", "heard", *PAIR, "winner", "category", "seconds", "time", "clip", *_RULES)


def standard_layout(sheet: Sheet) -> Sheet:
    sheet = _as_declared(sheet)
    if not _has_ids(sheet):
        # A DataFrame has not been through the file reader, which gives columns their standard names.
        names = Headers(sheet.source, ALIASES, ()).rename(list(sheet.table.columns))
        sheet = sheet.holding(sheet.table.set_axis(names, axis="columns"))
    for layout in (webmushra, mturk, forms):
        if layout.fits(sheet):
            sheet = layout.read(sheet)
            break
    sheet = with_clip_ids(sheet)
    _require_ids(sheet)
    return sheet


def _as_declared(sheet: Sheet) -> Sheet:
    if unknown := [name for name in sheet.declared.columns if name not in NAMEABLE]:
        raise sheet.error(f"--column {unknown[0]}: write one of these before the = sign: {', '.join(NAMEABLE)}.")
    ours = {sheet.column(theirs): name for name, theirs in sheet.declared.columns.items() if name not in _RULES}
    if len(ours) < len(set(sheet.declared.columns) - set(_RULES)):
        raise sheet.error("--column gives one column two meanings. Name another column for each.")
    taken = set(map(loose, ours.values()))
    others = {name: f"{name} (own)" for name in sheet.table.columns if loose(name) in taken}
    return sheet.holding(sheet.table.rename(columns=others | ours)) if ours else sheet


def _has_ids(sheet: Sheet) -> bool:
    return sheet.has(*IDS) or sheet.has("listener", "sentence", *PAIR)


def _require_ids(sheet: Sheet) -> None:
    if sheet.has(PAIR[0]) != sheet.has(PAIR[1]):
        raise sheet.error(
            "a table of comparisons needs both system_a and system_b, and this one has only one of them. "
            "Name the other, as in --column system_b=system. Read as ratings, its differences would come out wrong."
        )
    if _has_ids(sheet) or (sheet.table.columns.empty and sheet.table.empty):
        return
    missing = [name for name in IDS if not sheet.has(name) and not (name == "system" and sheet.has(*PAIR))]
    accepted = "; ".join(f'"{name}" (or {", ".join(ALIASES[name])})' for name in missing)
    wide = (
        ""
        if sheet.has("system")
        else " If each system has a column, give --column systems=A,B. If each clip has one, say how its heading is "
        "made, as in --column 'clips={system}_{sentence}'."
    )
    raise sheet.error(
        f"no column is called {accepted}. {sheet.header} Name yours, as in --column {missing[0]}=NAME.{wide}"
    )
