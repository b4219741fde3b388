"""Finds a clip's system and sentence in its name, which is a heading such as "s01 [vits]" or a path."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from kolisten.evaluation.files.text import one_line, some_of
from kolisten.evaluation.votes.importers.sheet import Sheet

_AUDIO = re.compile(r"(?i)\.(wav|flac|mp3|ogg|opus|m4a|webm)(\?.*)?$")
_JOINT = r"\s*[_/:,\s-]\s*"
# The two parts of a name: a grid's "question [row]", folder/file, and a split at the last and at the first joint.
_SPLITS = tuple(
    map(
        re.compile,
        (
            r"(.+?)\s*\[(.+)\]",
            r"(?:.*/)?([^/]+)/([^/]+)",
            r"(.+?)\s+[-–:]\s+(.+)",
            rf"(.*[^\W_]){_JOINT}([^\W_]+)",
            rf"([^\W_]+){_JOINT}(.+)",
        ),
    )
)
_SYSTEM_WORD = re.compile(r"(?i)sys|model|voice|method|cond|tts|시스템|모델|목소리|^v\d")
_SENTENCE_WORD = re.compile(r"(?i)sent|utt|text|sample|item|문장|문항|^q\d")


class ClipId(NamedTuple):
    system: str
    sentence: str


def clips_named(names: Sequence[str], sheet: Sheet) -> dict[str, ClipId]:
    """The clip that each name stands for. It is empty where the names do not show which part is which."""
    bare = {name: one_line(_AUDIO.sub("", unquote(name).replace("\\", "/"))) for name in names}
    if pattern := sheet.declared.columns.get("clips"):
        return _by_pattern(bare, pattern, sheet)
    # What stands in a grid's brackets, or after the last folder, may itself name both.
    bracketed = {name: found[1] for name, text in bare.items() if (found := re.search(r"\[(.+)\]$", text))}
    for texts in (bracketed, bare, {name: text.rpartition("/")[2] for name, text in bare.items()}):
        for split in _SPLITS:
            if clips := _told_apart({name: m.groups() for name, text in texts.items() if (m := split.fullmatch(text))}):
                return clips
    return {}


def _told_apart(parts: dict[str, tuple[str, ...]]) -> dict[str, ClipId]:
    """Clips form a grid: each system says several sentences. A name outside it, such as "your age", is no clip."""
    firsts, seconds = (Counter(both[side] for both in set(parts.values())) for side in (0, 1))
    grid = {name: both for name, both in parts.items() if firsts[both[0]] > 1 or seconds[both[1]] > 1}
    sides = [{both[side] for both in grid.values()} for side in (0, 1)]
    if 2 * len(grid) <= len(parts) or min(map(len, sides)) < 2:
        return {}
    first, second = map(_likeness_to_sentences, sides)
    if first == second:
        return {}
    return {name: ClipId(*(both if second > first else both[::-1])) for name, both in grid.items()}


def _likeness_to_sentences(names: set[str]) -> int:
    if all(map(_SENTENCE_WORD.search, names)) and not any(map(_SYSTEM_WORD.search, names)):
        return 2
    if all(map(_SYSTEM_WORD.search, names)):
        return -1
    return int(len({re.sub(r"\d+", "0", name) for name in names}) == 1)  # they differ only in their numbers


def _by_pattern(bare: dict[str, str], pattern: str, sheet: Sheet) -> dict[str, ClipId]:
    if pattern.count("{system}") != 1 or pattern.count("{sentence}") != 1 or pattern.count("*") > 2:
        raise sheet.error("--column clips= needs {system} and {sentence} once each, as in 'clips={system}_{sentence}'.")
    regex = re.escape(one_line(_AUDIO.sub("", pattern))).replace(r"\*", ".*")
    regex = regex.replace(r"\{system\}", "(?P<system>[^/]+)").replace(r"\{sentence\}", "(?P<sentence>[^/]+)")
    found = {name: match for name, text in bare.items() if (match := re.fullmatch(f"(?i)(?:.*/)?{regex}", text[-300:]))}
    if not found:
        raise sheet.error(f"no clip's name has the form {pattern}. Write * for a part that does not matter.")
    return {name: ClipId(match["system"].strip(), match["sentence"].strip()) for name, match in found.items()}


def with_clip_ids(sheet: Sheet) -> Sheet:
    """Fills in `system` and `sentence` from a column of audio files, where the table lacks them."""
    if sheet.has("system", "sentence") or sheet.has("system_a") or sheet.table.empty:
        return sheet
    files = [name for name in sheet.table.columns if _AUDIO.search(sheet.text(name).iloc[0])]
    if not (column := "clip" if sheet.has("clip") else files[0] if len(files) == 1 else None):
        return sheet
    names = sheet.text(column)
    clips = clips_named([name for name in names.unique() if name], sheet)
    if unread := [name for name in names.unique() if name and name not in clips]:
        raise sheet.error(
            f"the system and the sentence cannot be told from {some_of(unread, 2)}. "
            "Say how a clip's name is made, as in --column 'clips={system}/{sentence}'."
        )
    example, clip = next(iter(clips.items()), ("", ClipId("", "")))
    sheet.tell(f"{example} is read as the system {clip.system} and the sentence {clip.sentence}, and so on.")
    ids = {
        part: names.map({name: clip[side] for name, clip in clips.items()}) for side, part in enumerate(ClipId._fields)
    }
    return sheet.holding(sheet.table.assign(**{part: ids[part] for part in ids if not sheet.has(part)}))
