"""Gives imported transcripts and metrics to the study's clips."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from kolisten.evaluation.asr.transcripts.importing import path_id
from kolisten.evaluation.asr.transcripts.running import refuse_other_settings
from kolisten.evaluation.asr.transcripts.stored import Measurement, RowFile, Transcript
from kolisten.evaluation.engines.recogniser import RecogniserSettings
from kolisten.evaluation.files.ids import IdIndex, endings, relaxed_id
from kolisten.evaluation.problems import InputError, refuse
from kolisten.evaluation.study.model import Clip, Study

IMPORTED: RecogniserSettings = {"engine": "imported"}

Value = TypeVar("Value")


@dataclass(frozen=True)
class Matched(Generic[Value]):
    values: dict[Clip, Value]
    strangers: list[str]  # ids that name no clip; they are harmless once every clip has a value


def match_clips(study: Study, values: Mapping[str, Value], source: Path, system: str | None = None) -> Matched[Value]:
    """An id names a clip as system/sentence, as its file, or as its sentence where only one system is meant."""
    if system is not None and system not in study.systems:
        raise InputError(f'The study has no system "{system}". It has: {", ".join(study.systems)}.')
    index = IdIndex((name, clip) for clip in study.clips for name in _names(clip))
    systems = set(map(relaxed_id, study.systems))
    names: dict[Clip, str] = {}
    strangers, problems = [], []
    for name in values:
        folders, named = index.find(name)
        if name.count("/") == folders.count("/") + 1 and relaxed_id(folders.rpartition("/")[2]) in systems:
            named = []  # alpha/s9 is no clip, and must not pass for bravo's s9
        clips = [clip for clip in named if system in (None, clip.system)]
        if not named:
            strangers.append(name)
        elif len(clips) > 1:
            problems.append(
                f"{source}: {name} could be {' or '.join(f'{clip.system}/{clip.sentence}' for clip in clips[:3])}. "
                "Give `system`, a system column, or a folder for each system."
            )
        elif clips and names.setdefault(clips[0], name) != name:
            problems.append(f"{source}: {name} and {names[clips[0]]} are the same clip. Keep one.")

    wanted = [clip for clip in study.clips_to_deal("test") if system in (None, clip.system)]
    # If a clip has no value, an unknown id may be a misspelling of its id.
    if lacking := [clip for clip in wanted if clip not in names]:
        example = f"{lacking[0].system}/{lacking[0].sentence}"
        problems += [
            f"{source}: the study has no clip {name}. Its clips have ids like {example}." for name in strangers
        ]
    refuse(problems)
    if len(lacking) == len(wanted):
        raise InputError(f"{source}: nothing here is about a test clip of {system or 'the study'}.")
    return Matched({clip: values[names[clip]] for clip in wanted if clip in names}, strangers)


def store_transcripts(study: Study, name: str, texts: Mapping[Clip, str], redo: bool = False) -> None:
    """Adds to what was imported under this name before, unless `redo` is set."""
    file = RowFile(study, Transcript, name)
    if not redo:
        refuse_other_settings(file, IMPORTED)
    rows = [Transcript.about(clip, recogniser=name, text=text, settings=IMPORTED) for clip, text in texts.items()]
    file.replace(rows if redo else [*file.rows(), *rows])


def store_metric(study: Study, name: str, values: Mapping[Clip, float], redo: bool = False) -> None:
    file = RowFile(study, Measurement, name)
    rows = [Measurement.about(clip, metric=name, value=value) for clip, value in values.items()]
    file.replace(rows if redo else [*file.rows(), *rows])


def _names(clip: Clip) -> Iterable[str]:
    files = list(endings(path_id(clip.path.as_posix())))
    joined = [f"{clip.system}{joint}{clip.sentence}" for joint in "/_-"]
    return {clip.sentence, f"{clip.system}/{files[-1]}", *joined, *files}
