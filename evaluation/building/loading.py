"""Loads a study: its manifest, checked against its audio."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path

from kolisten.evaluation.building.setting_checks import unmet_needs
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.sound.clip_files import ClipFiles
from kolisten.evaluation.sound.decoding import ClipError
from kolisten.evaluation.study.contents import Contents
from kolisten.evaluation.study.entries import SentenceEntry, SystemEntry
from kolisten.evaluation.study.listening_tests import REFERENCE
from kolisten.evaluation.study.manifest_file import Manifest, read_manifest
from kolisten.evaluation.study.model import Clip, Study, System
from kolisten.evaluation.study.wording import Wording


def load_study(folder_or_manifest: Path | str) -> Study:
    """Raises one InputError that lists every problem."""
    manifest = read_manifest(folder_or_manifest)
    clips, problems = open_clips(manifest)
    companions, missing = open_companions(manifest, clips.values())
    if problems or missing:
        raise InputError(*problems, *missing)
    names = dict.fromkeys([*manifest.systems, *(clip.system for clip in clips.values())])
    speaking = {clip.system for clip in clips.values()}
    systems = [manifest.systems.get(name) or SystemEntry(name=name) for name in names if name in speaking]
    return Study(
        id=manifest.id,
        title=manifest.title,
        clips=tuple(clips.values()),
        systems={entry.name: _system(entry) for entry in systems},
        folder=manifest.path.parent,
        settings=manifest.settings,
        manifest_text=manifest.text,
        manifest_sha256=hashlib.sha256(manifest.text.encode()).hexdigest(),
        companions=companions,
        former_ids=manifest.former_ids,
    )


def _system(entry: SystemEntry) -> System:
    added = entry.added if isinstance(entry.added, date) else None
    return System(entry.name, entry.anchor, entry.engine, entry.model, entry.version, entry.seed, added)


def open_clips(manifest: Manifest) -> tuple[dict[int, Clip], list[str]]:
    """The clips whose audio opens, by their place in the manifest, and all that stops the study from running."""
    problems = list(manifest.problems)
    if not problems:  # a clip that could not be read may be the very one that a setting needs
        contents = Contents(manifest.clips.values(), manifest.companions)
        problems += [f"{manifest.path}: {need}" for need in unmet_needs(manifest.settings, contents)]
    files = ClipFiles(manifest.path.parent)
    clips = {}
    speakers, instructions = manifest.agreed("speaker"), manifest.agreed("instruction")
    names = {number: entry.file for number, entry in manifest.clips.items()} | manifest.files_of_bad_clips
    for number, file_name in sorted(names.items()):
        try:
            file = files.measure(file_name)
        except ClipError as error:
            problems.append(f"{manifest.where(number)}: {file_name} {error}")
            continue
        if entry := manifest.clips.get(number):
            fields = {name: getattr(entry, name) for name in ("system", *SentenceEntry.model_fields)}
            fields["expected"] = entry.expected_score
            fields["speaker"] = speakers.get(entry.sentence, "")
            instruction = instructions.get(entry.sentence)
            fields["instruction"] = Wording.parse(instruction) if instruction else None
            clips[number] = Clip(**fields, **asdict(file), metrics=entry.metrics)
    return clips, problems


def open_companions(manifest: Manifest, clips: Iterable[Clip]) -> tuple[dict[str, dict[str, Clip]], list[str]]:
    """The companions whose audio opens, as `Study.companions` holds them, and what is wrong with the others."""
    files = ClipFiles(manifest.path.parent)
    anchors = {name for name, system in manifest.systems.items() if system.anchor}
    clip_of = {clip.sentence: clip for clip in sorted(clips, key=lambda clip: clip.system in anchors)}
    companions: dict[str, dict[str, Clip]] = {}
    problems = []
    for (role, sentence), entry in manifest.companions.items():
        try:
            file = files.measure(entry.file)
        except ClipError as error:
            problems.append(f"{manifest.path}, {role} of sentence {sentence}: {entry.file} {error}")
            continue
        if sentence in clip_of:
            companions.setdefault(sentence, {})[role] = replace(
                clip_of[sentence], system=role, metrics={}, **asdict(file)
            )
    if manifest.settings.listening_test.needs_reference:
        # An attention check needs no recording of its own: its clean clip serves as the reference.
        for sentence, clip in clip_of.items():
            if clip.kind == "attention":
                companions.setdefault(sentence, {}).setdefault(REFERENCE, replace(clip, system=REFERENCE))
    return companions, problems
