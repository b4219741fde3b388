"""Makes a study's clips and manifest, or adds to a study without touching the clips that it has."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from kolisten.evaluation.building.clips import UNFINISHED, ClipWriter, digest, rate_of_study, raw_audio
from kolisten.evaluation.building.companions import find_file, make_reference, with_derived_companions
from kolisten.evaluation.building.declarations import declare
from kolisten.evaluation.building.plan import Plan, Planner
from kolisten.evaluation.building.revision import revise
from kolisten.evaluation.building.sentences import SentenceTable, read_sentences
from kolisten.evaluation.building.sources import Source
from kolisten.evaluation.files.text import one_line
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.sound.clip_files import ClipFiles
from kolisten.evaluation.sound.measuring import require_sound
from kolisten.evaluation.study.entries import ClipEntry
from kolisten.evaluation.study.listening_tests import REFERENCE
from kolisten.evaluation.study.manifest_file import (
    FORMAT,
    MANIFEST,
    Manifest,
    read_manifest,
    with_audio,
    write_document,
)
from kolisten.evaluation.study.settings import Condition
from kolisten.evaluation.tracking import Track, untracked

LOWEST_RATE, HIGHEST_RATE = 8_000, 192_000
_CLEAN = Condition()


@dataclass(frozen=True, slots=True)
class Built:
    made: int
    kept: int
    references: int  # that were made
    notes: list[str]
    table: SentenceTable


def build_study(
    table: Path,
    sources: Mapping[str, Source],
    out: Path,
    *,
    layout: str = "",
    anchors: Sequence[str] = (),
    reference: Path | None = None,
    language: str = "",
    condition: Condition = _CLEAN,
    to_correct: Sequence[str] = (),
    allow_missing: bool = False,
    study_id: str = "",
    title: str = "",
    track: Track = untracked,
) -> Built:
    manifest = _existing_manifest(out, one_line(study_id))
    if not sources and not manifest.clips:
        raise InputError("Name at least one system, as in --system mine=wavs/ or --system mms=mms.")
    # Deleting a clip's file is how an organiser asks for it to be made again, or removed.
    files = ClipFiles(out)
    kept = [clip for clip in manifest.clips.values() if find_file(files, clip)]
    written, settings = declare(manifest, language, condition, has_clips=bool(kept))
    sentences = read_sentences(table, layout)
    revision = revise(sentences, manifest, kept, map(one_line, to_correct))
    planner = Planner(sentences, revision, manifest, settings, allow_missing)
    plan = planner.plan(sources, [one_line(name) for name in anchors], reference)
    if plan.jobs and settings.condition and not condition.degrades:
        plan.notes.append(f'The new clips were made in the study\'s condition, "{settings.condition}".')

    raw = [raw_audio(job, plan.systems[job.system], out) for job in track(plan.jobs, "Speaking")]
    rate = _study_rate(plan, [*raw, *plan.references.values()], out)
    writer = ClipWriter(out, rate, kept, settings.condition)
    made = [writer.make(job, file) for job, file in track(list(zip(plan.jobs, raw, strict=True)), "Preparing")]
    clips = [*plan.kept.values(), *made]
    for sentence, file in track(list(plan.references.items()), "Preparing references") if plan.references else ():
        plan.companions[REFERENCE, sentence] = make_reference(sentence, file, rate, out)
    companions = with_derived_companions(settings, clips, plan.companions, out)

    head = {
        "format": FORMAT,
        "id": manifest.id if manifest.text else one_line(study_id) or _new_id(out, clips),
        "title": one_line(title) or manifest.title,
        "settings": written,
    }
    document = head | {key: value for key, value in manifest.document.items() if key not in head}
    write_document(with_audio(document, plan.systems.values(), clips, companions), manifest.path)
    shutil.rmtree(out / UNFINISHED, ignore_errors=True)
    return Built(len(made), len(plan.kept), len(plan.references), plan.notes, sentences)


def _existing_manifest(out: Path, study_id: str) -> Manifest:
    if out.is_file():
        raise InputError(f"--out {out}: this is a file. Name a folder.")
    if not (out / MANIFEST).exists():
        return Manifest(out / MANIFEST)
    manifest = read_manifest(out)
    if manifest.problems:
        raise InputError(*manifest.problems)
    if study_id not in ("", manifest.id):
        raise InputError(f"--id {study_id}: votes know this study as {manifest.id}. Build into a new folder.")
    return manifest


def _new_id(out: Path, clips: list[ClipEntry]) -> str:
    """Most folders are called "study", and their votes may share a repo, so the clips have a say too."""
    return f"{one_line(out.resolve().name)[:60]}-{digest(*(clip.sha256 for clip in clips))[:6]}"


def _study_rate(plan: Plan, raw: list[Path], out: Path) -> int:
    """The highest rate among the sources, unless the study already has clips, which cannot change."""
    existing = rate_of_study(plan.kept.values(), out)
    new = max((plan.rates.get(file) or require_sound(file).rate for file in raw), default=0)
    if 0 < existing < new:
        plan.notes.append(
            f"The new audio ({new} Hz) was brought down to the study's {existing} Hz. "
            "To keep its full bandwidth, build all systems into a new folder."
        )
    return existing or min(max(new, LOWEST_RATE), HIGHEST_RATE)
