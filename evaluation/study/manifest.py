"""Loads a study: its manifest, checked against its audio."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from evaluation.problems import InputError
from evaluation.sound.clip_files import ClipError, ClipFiles
from evaluation.study.entries import SentenceEntry, SystemEntry
from evaluation.study.manifest_file import Manifest, read_manifest
from evaluation.study.model import Clip, Study, System
from evaluation.study.settings import Settings


def load_study(folder_or_manifest: Path | str) -> Study:
    """Raises one InputError that lists every problem."""
    manifest = read_manifest(folder_or_manifest)
    clips, problems = open_clips(manifest)
    if problems:
        raise InputError(*problems)
    names = dict.fromkeys([*manifest.systems, *(clip.system for clip in clips.values())])
    speaking = {clip.system for clip in clips.values()}
    systems = [manifest.systems.get(name) or SystemEntry(name=name) for name in names if name in speaking]
    return Study(
        id=manifest.id,
        title=manifest.title,
        clips=tuple(clips.values()),
        systems={system.name: System(**system.model_dump(include=set(SystemEntry.model_fields))) for system in systems},
        folder=manifest.path.parent,
        settings=manifest.settings,
        manifest_text=manifest.text,
        manifest_sha256=hashlib.sha256(manifest.text.encode()).hexdigest(),
    )


def open_clips(manifest: Manifest) -> tuple[dict[int, Clip], list[str]]:
    """The clips whose audio opens, by their place in the manifest, and all that stops the study from running."""
    problems = list(manifest.problems)
    if not problems:  # a clip that could not be read may be the very one that a setting needs
        problems += [f"{manifest.path}: {need}" for need in unmet_needs(manifest.settings, manifest.clips.values())]
    files = ClipFiles(manifest.path.parent)
    clips = {}
    names = {number: entry.file for number, entry in manifest.clips.items()} | manifest.files_of_bad_clips
    for number, file_name in sorted(names.items()):
        try:
            file = files.measure(file_name)
        except ClipError as error:
            problems.append(f"{manifest.where(number)}: {file_name} {error}")
            continue
        if entry := manifest.clips.get(number):
            fields = {name: getattr(entry, name) for name in ("system", *SentenceEntry.model_fields)}
            clips[number] = Clip(**fields, path=file.path, sha256=file.sha256, seconds=file.seconds)
    return clips, problems


def unmet_needs(settings: Settings, sentences: Iterable[SentenceEntry]) -> Iterator[str]:
    """Settings that ask for clips of a kind that the study lacks."""
    kinds = list({entry.sentence: entry.kind for entry in sentences}.values())
    if "test" not in kinds:
        yield 'every sentence is for practice or attention. Add some of kind "test".'
    if settings.practice > kinds.count("practice"):
        yield (
            f"the settings ask for {settings.practice} practice sentences and the study has {kinds.count('practice')}. "
            'Add sentences of kind "practice", or lower `kolisten configure --practice`.'
        )
    if settings.attention and "attention" not in kinds:
        yield (
            "the settings ask for attention checks and the study has none. "
            'Add sentences of kind "attention", or use `kolisten configure --off attention`.'
        )
