"""A folder of an organiser's own audio, matched to sentences by file name."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from evaluation.files.text import loose, nfc
from evaluation.study.entries import SentenceEntry

AUDIO_SUFFIXES = (".wav", ".wave", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff")
# Matched too, so that the message says "cannot be decoded" and not "is missing".
_UNDECODABLE_SUFFIXES = (".m4a", ".aac", ".mp4", ".webm", ".wma", ".amr")


def _stem(name: str) -> str:
    name = " ".join(nfc(name).casefold().split())
    stem, dot, suffix = name.rpartition(".")
    return stem.strip() if dot + suffix in AUDIO_SUFFIXES else name


def _unpadded(name: str) -> str:
    """A whole number without what spreadsheets add or drop: 001, 1 and 1.0 are the same."""
    number = re.fullmatch(r"(\d+)(\.0+)?", name)
    return str(int(number[1])) if number else name


def list_recordings(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in AUDIO_SUFFIXES + _UNDECODABLE_SUFFIXES and not path.name.startswith(".")
    )


def match_recordings(files: Iterable[Path], sentences: Iterable[SentenceEntry]) -> dict[str, list[Path]]:
    """Each sentence's files: those named by its id, else by its id with other leading zeros, else by its text."""
    sentences = list(sentences)
    by_id = {_stem(entry.sentence): entry.sentence for entry in sentences}
    by_number = {_unpadded(name): sentence for name, sentence in by_id.items()}
    by_text = {loose(entry.text): entry.sentence for entry in sentences}
    found = defaultdict(list)
    for file in files:
        name = _stem(file.stem)
        if sentence := by_id.get(name) or by_number.get(_unpadded(name)) or by_text.get(loose(name)):
            found[sentence].append(file)
    return dict(found)
