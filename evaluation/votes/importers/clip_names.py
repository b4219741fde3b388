"""Finds a clip's system and sentence in its name, which is a heading such as "s01 [vits]" or a path."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

import pandas as pd

from kolisten.evaluation.files.text import one_line, some_of
from kolisten.evaluation.votes.importers.sheet import NO_COLUMN, PAIR, Sheet, text_of

AUDIO = re.compile(r"(?i)\.(?:wav|flac|mp3|ogg|opus|m4a|webm)(?:\?.*)?$")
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
_SYSTEM_WORD = re.compile(r"(?i)sys|model|voice|method|cond|(?<!u)tts|시스템|모델|목소리|^v\d")
_SENTENCE_WORD = re.compile(r"(?i)sent|utt|text|sample|item|문장|문항|^q\d")

_FORMS = (
    *(f"{{system}}{joint}{{sentence}}" for joint in ("/", "/*/", "_", "-", " ", ".")),
    *(f"{{sentence}}{joint}{{system}}" for joint in ("/", "_", "-", " ", ".")),
)


class ClipId(NamedTuple):
    system: str
    sentence: str


def clips_named(names: Sequence[str], sheet: Sheet) -> dict[str, ClipId]:
    """The clip that each name stands for. It is empty where the names do not show which part is which."""
    if form := sheet.declared.columns.get("clips"):
        if form.count("{system}") != 1 or form.count("{sentence}") != 1 or form.count("*") > 2:
            problem = "the form of clips needs {system} and {sentence} once each, as in {system}_{sentence}."
        elif clips := _by_form(names, form):
            return clips
        else:
            problem = f"no clip's name has the form {form}. Write * for a part that does not matter."
        raise sheet.unclear(problem, columns={"clips": likeliest_form(names)})
    bare = {name: _bare(name) for name in names}
    # What stands in a grid's brackets, or after the last folder, may itself name both.
    bracketed = {name: found[1] for name, text in bare.items() if (found := re.search(r"\[(.+)\]$", text))}
    for texts in (bracketed, bare, {name: text.rpartition("/")[2] for name, text in bare.items()}):
        for split in _SPLITS:
            if clips := _told_apart({name: m.groups() for name, text in texts.items() if (m := split.fullmatch(text))}):
                return _without_shared_folders(clips)
    return {}


def _without_shared_folders(clips: dict[str, ClipId]) -> dict[str, ClipId]:
    """The system of site/vits/wavs/s1.wav is vits."""
    shared = set.intersection(*(set(clip.system.split("/")) for clip in clips.values()))
    return {
        name: ClipId("/".join(part for part in system.split("/") if part not in shared) or system, sentence)
        for name, (system, sentence) in clips.items()
    }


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


def _bare(name: str) -> str:
    return one_line(AUDIO.sub("", unquote(name).replace("\\", "/")))


def _by_form(names: Sequence[str], form: str) -> dict[str, ClipId]:
    regex = re.escape(one_line(AUDIO.sub("", form))).replace(r"\*", ".*")
    regex = regex.replace(r"\{system\}", "(?P<system>[^/]+)").replace(r"\{sentence\}", "(?P<sentence>[^/]+)")
    found = {name: match for name in names if (match := re.fullmatch(f"(?i)(?:.*/)?{regex}", _bare(name)[-300:]))}
    return {name: ClipId(match["system"].strip(), match["sentence"].strip()) for name, match in found.items()}


def likeliest_form(names: Sequence[str]) -> str | None:
    """Of the usual forms, the one that fits the most names and gives the fewest systems, if it can more than one."""

    def unlikeliness(form: str) -> tuple[int, bool, bool, int]:
        clips = _by_form(names[:1000], form)
        systems = len({clip.system for clip in clips.values()})
        return -len(clips), systems == len(clips), systems == 1, systems

    best = min(_FORMS, key=unlikeliness)
    return best if -2 * unlikeliness(best)[0] > len(names[:1000]) else None


def audio_columns(sheet: Sheet) -> list[str]:
    return [name for name in sheet.table.columns if any(map(AUDIO.search, text_of(sheet.table[name].head(1))))]


def with_clip_ids(sheet: Sheet) -> Sheet:
    """Fills in `system` and `sentence` from a column of audio files, where the table lacks them."""
    if sheet.has(*PAIR) and set(PAIR) & set(audio_columns(sheet)):
        return _with_pair_ids(sheet)
    has_sentences = sheet.has("sentence") or sheet.has("reference")
    if (sheet.has("system") and has_sentences) or sheet.has("system_a") or sheet.table.empty:
        return sheet
    files = audio_columns(sheet)
    if not (column := "clip" if sheet.has("clip") else files[0] if len(files) == 1 else None):
        return sheet
    names = sheet.text(column)
    filled = [name for name in names.unique() if name]
    clips = clips_named(filled, sheet)
    if sheet.has("system") and len(clips) < len(filled):
        stems = names.map({name: _bare(name).rpartition("/")[2] for name in filled})
        return sheet.holding(sheet.table.assign(sentence=stems))
    if "clips" in sheet.declared.columns and (others := [name for name in filled if name not in clips]):
        sheet.tell(f"these clips have another form of name, and are left out: {some_of(others)}.")
        sheet = sheet.holding(sheet.table[~names.isin(others)])
    ids = _ids_of(sheet.text(column), clips, sheet)
    return sheet.holding(sheet.table.assign(**{part: ids[part] for part in ids if not sheet.has(part)}))


def _with_pair_ids(sheet: Sheet) -> Sheet:
    """The two sides of a comparison are audio files. A side may also be a system's name, such as reference."""
    names = pd.concat(list(map(sheet.text, PAIR)))
    is_file = names.str.contains(AUDIO)
    ids = _ids_of(names.where(is_file, ""), clips_named(list(names[is_file].unique()), sheet), sheet)
    systems = ids["system"].where(is_file, names).to_numpy().reshape(2, -1)
    first, second = (pd.Series(side, sheet.table.index) for side in ids["sentence"].to_numpy().reshape(2, -1))
    table = sheet.table.assign(**dict(zip(PAIR, systems, strict=True)))
    return sheet.holding(table if sheet.has("sentence") else table.assign(sentence=first.fillna(second).array))


def _ids_of(names: "pd.Series[str]", clips: dict[str, ClipId], sheet: Sheet) -> dict[str, "pd.Series[str]"]:
    """The columns `system` and `sentence`."""
    filled = [name for name in names.unique() if name]
    if unread := [name for name in filled if name not in clips]:
        form = likeliest_form(filled)
        raise sheet.unclear(
            f"the system and the sentence cannot be told from {some_of(unread, 2)}. Give the form of a clip's name.",
            columns={"clips": form} if form else {"system": NO_COLUMN},
        )
    example, clip = next(iter(clips.items()), ("", ClipId("", "")))
    sheet.tell(f"{example} is read as the system {clip.system} and the sentence {clip.sentence}, and so on.")
    parts = enumerate(ClipId._fields)
    return {part: names.map({name: clip[side] for name, clip in clips.items()}) for side, part in parts}
