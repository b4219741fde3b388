"""A batch from Microsoft's P.808 toolkit. Its page shuffles the clips, so Input.Q1 is not the clip of Answer.q1."""

import re
from dataclasses import replace

import pandas as pd

from kolisten.evaluation.votes.importers.sheet import BATCH_FIELD, Sheet

_CLIP = re.compile(r"(?i)answer\.q(\d+)_url")
_CHECK = re.compile(r"(?i)input\.(?:tp|gold_(?:clips?|url))(?:_?\d+)?")
# P.835 and P.804 ask several questions about a clip.
_SCALES = {"": "score", "_ovrl": "score"} | {
    f"_{name}": f"score_{name}" for name in ("sig", "bak", "noise", "col", "loud", "disc", "reverb")
}


def fits(sheet: Sheet) -> bool:
    return any(map(_CLIP.fullmatch, sheet.table.columns))


def read(sheet: Sheet) -> Sheet:
    table = sheet.table
    checks = {clip for name in table.columns if _CHECK.fullmatch(name) for clip in sheet.text(name)}
    about = table[[name for name in table.columns if not BATCH_FIELD.fullmatch(name)]]
    parts = []
    for clip in filter(None, map(_CLIP.fullmatch, table.columns)):
        asked = {scale: name for end, scale in _SCALES.items() if (name := sheet.find(f"Answer.q{clip[1]}{end}"))}
        answers = {f"Answer.{scale}": sheet.text(name) for scale, name in asked.items()}
        part = about.assign(clip=sheet.text(clip[0]), **answers)
        order = sheet.find(f"Answer.q{clip[1]}_order")
        parts.append(_as_pair(part, sheet.text(order)) if order else part)
    votes = pd.concat(parts).sort_index(kind="stable")
    votes = votes[votes["clip"] != ""]
    is_check = votes["clip"].isin(checks)
    sheet.tell(
        f"read as P.808 ratings, without {is_check.sum():,} of trapping and gold clips. "
        "An assignment that failed those checks counts, unless it was rejected."
    )
    sheet = sheet.holding(votes[~is_check])
    if not sheet.has("system_a"):
        return sheet
    return replace(sheet, table=sheet.table.drop(columns="clip"), declared=replace(sheet.declared, positive="b"))


def _as_pair(votes: pd.DataFrame, order: "pd.Series[str]") -> pd.DataFrame:
    """A comparison (CCR) rates the second clip against the first. In the order "pr", the reference came second."""
    is_first = order == "pr"
    clips = votes["clip"]
    return votes.assign(system_a=clips.where(is_first, "reference"), system_b=clips.mask(is_first, "reference"))
