"""Pairs systems' transcripts with references, by id."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from kolisten.evaluation.analysis.scored import LONGEST_TEXT
from kolisten.evaluation.asr.transcripts.annotations import Cleaner
from kolisten.evaluation.audit.references import Reference
from kolisten.evaluation.files.ids import IdIndex, endings
from kolisten.evaluation.files.text import loose, one_line, some_of
from kolisten.evaluation.problems import InputError, refuse
from kolisten.evaluation.scoring.language import Language
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.study.entries import entities_in
from kolisten.evaluation.votes.importers.reading import tidy_votes

MOST_SYSTEMS = 100
MOST_TRANSCRIPTS = 1_000_000

Missing = Literal["refuse", "empty", "skip"]  # what to do where a system has no transcript of a sentence


@dataclass(frozen=True)
class TranscriptSource:
    path: Path
    name: str | None  # as the user gave it
    texts: Mapping[str, str]  # by id


@dataclass(frozen=True)
class PairedTranscripts:
    votes: pd.DataFrame  # tidy, with a row for each system and sentence
    missing: dict[str, int]  # by system
    unknown: dict[str, int]  # by source: how many transcripts match no reference
    skipped: int
    language: Language
    annotations: list[str]  # what was taken out of the transcripts


def pair(
    references: Sequence[Reference], sources: Sequence[TranscriptSource], missing: Missing, language: Language
) -> PairedTranscripts:
    """Every system is scored on the same sentences, or their differences would not be paired."""
    index = _index(references)
    counted = [reference for reference in references if reference.counted]
    for reference in counted:
        _require_scorable(reference)
    systems: dict[str, dict[str, str]] = {}
    unknown, problems = {}, []
    for source, default_name in zip(sources, _default_names(sources), strict=True):
        found, strangers = _systems_in(source, index, default_name)
        if not any(found.values()):
            raise InputError(
                f"{source.path}: none of its ids ({some_of(strangers, 3)}) matches a reference. "
                f"The references have ids like {references[0].id}."
            )
        unknown[str(source.path)] = len(strangers)
        for name, texts in found.items():
            if systems.setdefault(name, texts) is not texts:
                problems.append(f'{source.path}: another system is called "{name}" too. Name each as NAME=PATH.')
            if missing == "refuse" and (lacking := [r.id for r in counted if r.id not in texts]):
                slips = f" These ids are of no reference: {some_of(strangers)}." if strangers else ""
                problems.append(
                    f"{source.path}: {name} has no transcript of {some_of(lacking)}.{slips} Add them, or give "
                    "`missing='empty'` to count them as silence, or `missing='skip'` to leave them out for all."
                )
    refuse(problems)
    if len(systems) > MOST_SYSTEMS or len(systems) * len(counted) > MOST_TRANSCRIPTS:
        raise InputError(
            f"{len(systems):,} systems on {len(counted):,} sentences are over the limit of {MOST_SYSTEMS} systems "
            f"and {MOST_TRANSCRIPTS:,} transcripts. Compare fewer at a time."
        )

    kept = [r for r in counted if missing != "skip" or all(r.id in texts for texts in systems.values())]
    if not kept:
        raise InputError("No sentence has a transcript from every system. Check their ids.")
    absent = {name: sum(reference.id not in texts for reference in counted) for name, texts in systems.items()}
    cleaner = Cleaner()
    votes = _as_votes(kept, systems, cleaner, language.code)
    return PairedTranscripts(votes, absent, unknown, len(counted) - len(kept), language, cleaner.removed)


def _index(references: Sequence[Reference]) -> IdIndex[str]:
    """Each reference's id, under itself and under its endings: 1/0001 is also found as 0001."""
    by_id: dict[str, Reference] = {}
    for reference in references:
        if not reference.id:
            raise InputError(f"{reference.where}: the id is empty. Fill it in, or remove the whole column.")
        if (first := by_id.setdefault(reference.id, reference)) is not reference:
            raise InputError(f"{reference.where}: the id {reference.id} is also in {first.where}. Keep one.")
    return IdIndex(
        (ending, name) for name in by_id for ending in endings(name) if ending == name or ending not in by_id
    )


def _require_scorable(reference: Reference) -> None:
    if not loose(reference.spellings[0]):
        raise InputError(f"{reference.where}: the reference has no letters to compare with. Correct or remove it.")
    if max(map(len, reference.spellings)) > LONGEST_TEXT:
        raise InputError(f"{reference.where}: the reference is over the limit of {LONGEST_TEXT:,} characters.")
    try:
        entities_in(reference.entities)
    except ValueError as error:
        raise InputError(f"{reference.where}: entities {error}. Write them as name:label | name:label.") from None


def _systems_in(
    source: TranscriptSource, index: IdIndex[str], default_name: str
) -> tuple[dict[str, dict[str, str]], list[str]]:
    """A source holds several systems where it has a sentence under several folders, or values of `system`."""
    by_prefix: dict[str, dict[str, str]] = {}
    strangers = []
    for name, text in source.texts.items():
        prefix, ids = index.find(name)
        if len(ids) != 1:
            strangers.append(name)
        elif ids[0] in (texts := by_prefix.setdefault(prefix, {})):
            raise InputError(f"{source.path}: {name} and another id are both the reference {ids[0]}. Keep one.")
        else:
            texts[ids[0]] = text
    merged = {name: text for texts in by_prefix.values() for name, text in texts.items()}
    if len(merged) == sum(map(len, by_prefix.values())):
        return {one_line(source.name or default_name): merged}, strangers
    names = {prefix: "/".join(filter(None, (source.name, prefix))) or default_name for prefix in by_prefix}
    return {one_line(names[prefix]): texts for prefix, texts in by_prefix.items()}, strangers


def _default_names(sources: Sequence[TranscriptSource]) -> list[str]:
    """The file's name or, where those are alike, its folder's."""
    paths = [source.path.resolve() for source in sources]
    names = [path.name if path.is_dir() else path.stem for path in paths]
    return [path.parent.name if names.count(name) > 1 else name for path, name in zip(paths, names, strict=True)]


def _as_votes(
    references: Sequence[Reference], systems: Mapping[str, Mapping[str, str]], cleaner: Cleaner, language: str
) -> pd.DataFrame:
    rows = []
    for name, texts in systems.items():
        for r in references:
            heard = cleaner.speech_in(texts.get(r.id, ""), r.spellings, scorer_for(r.readings, language))
            # With each sentence as its own listener, the analysis's intervals are over sentences alone.
            rows.append((r.id, r.id, name, r.spellings[0], r.spellings[1:], heard, r.entities, r.readings))
    columns = ["listener", "sentence", "system", "reference", "variants", "heard", "entities", "readings"]
    return tidy_votes(pd.DataFrame(rows, columns=columns)).assign(language=language)
