"""Makes a study's clips and manifest, or adds to a study without touching the clips that it has."""

import hashlib
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from evaluation.building.companions import make_reference, with_derived_companions
from evaluation.building.plan import Job, Plan, Planner
from evaluation.building.sentences import read_sentences
from evaluation.building.sources import Source
from evaluation.engines.voice import EngineError
from evaluation.files.text import one_line
from evaluation.problems import InputError
from evaluation.sound.clip_files import ClipError, ClipFiles, file_hash
from evaluation.sound.measuring import read_sound, require_sound
from evaluation.sound.preparation import prepare, write_clip
from evaluation.study.entries import ClipEntry
from evaluation.study.listening_tests import REFERENCE
from evaluation.study.manifest_file import FORMAT, MANIFEST, Manifest, read_manifest, with_companions, write_document
from evaluation.tracking import Track, untracked

UNFINISHED = ".unfinished"  # what engines have said so far; removed once the manifest is written
LOWEST_RATE, HIGHEST_RATE = 8_000, 192_000


@dataclass(frozen=True, slots=True)
class Built:
    made: int
    kept: int
    notes: list[str]


def build_study(
    table: Path,
    sources: dict[str, Source],
    out: Path,
    *,
    anchors: Sequence[str] = (),
    reference: Path | None = None,
    allow_missing: bool = False,
    study_id: str = "",
    title: str = "",
    track: Track = untracked,
) -> Built:
    manifest = _existing_manifest(out, one_line(study_id))
    if not sources and not manifest.clips:
        raise InputError("Name at least one system, as in --system mine=wavs/ or --system mms=mms.")
    planner = Planner(read_sentences(table), manifest, allow_missing)
    plan = planner.plan(sources, [one_line(name) for name in anchors], reference)

    raw = [_raw_audio(job, plan, out) for job in track(plan.jobs, "Speaking")]
    rate = _study_rate(plan, [*raw, *plan.references.values()], out)
    taken = {clip.file.casefold() for clip in plan.kept.values()}
    made = [
        _make_clip(job, file, rate, out, taken)
        for job, file in track(list(zip(plan.jobs, raw, strict=True)), "Preparing")
    ]

    clips = [*plan.kept.values(), *made]
    for sentence, file in track(list(plan.references.items()), "Preparing references"):
        plan.companions[REFERENCE, sentence] = make_reference(sentence, file, rate, out)
    companions = with_derived_companions(manifest.settings, clips, plan.companions, out)
    fresh = {
        "format": FORMAT,
        "id": manifest.id if manifest.text else one_line(study_id) or _new_id(out, clips),
        "title": one_line(title) or manifest.title,
        "settings": manifest.document.get("settings") or {"reveal": "none", "drop_hasty": not manifest.text},
        "systems": [system.model_dump(exclude_defaults=True) for system in plan.systems.values()],
        "clips": [{"system": clip.system, **clip.model_dump(mode="json", exclude_defaults=True)} for clip in clips],
    }
    notes = {key: value for key, value in manifest.document.items() if key not in fresh}
    write_document(with_companions(fresh | notes, companions), manifest.path)
    shutil.rmtree(out / UNFINISHED, ignore_errors=True)
    return Built(len(made), len(plan.kept), plan.notes)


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


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _new_id(out: Path, clips: list[ClipEntry]) -> str:
    """Most folders are called "study", and their votes may share a repo, so the clips have a say too."""
    return f"{one_line(out.resolve().name)[:60]}-{_digest(*(clip.sha256 for clip in clips))[:6]}"


def _raw_audio(job: Job, plan: Plan, out: Path) -> Path:
    if isinstance(job.source, Path):
        return job.source
    system = plan.systems[job.system]
    file = out / UNFINISHED / f"{_digest(job.system, system.model, system.version, system.seed, job.given)}.wav"
    if not file.exists():
        draft = file.with_name("draft.wav")
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        try:
            job.source.speak(job.given, draft)
            read_sound(draft)
        except (EngineError, ClipError) as error:
            cause = error if isinstance(error, EngineError) else f"what it wrote {error}"
            raise InputError(
                f"{job.system}, sentence {job.sentence.sentence}: {cause}",
                "The sentences spoken so far are kept. Run the command again to go on.",
            ) from None
        draft.replace(file)
    return file


def _study_rate(plan: Plan, raw: list[Path], out: Path) -> int:
    """The highest rate among the sources, unless the study already has clips, which cannot change."""

    def highest(files: Iterable[Path]) -> int:
        return max((require_sound(path).rate for path in files), default=0)

    files = ClipFiles(out)
    existing = highest(path for clip in plan.kept.values() if (path := files.find(clip.file)))
    new = highest(raw)
    if 0 < existing < new:
        plan.notes.append(
            f"The new audio ({new} Hz) was brought down to the study's {existing} Hz. "
            "To keep its full bandwidth, build all systems into a new folder."
        )
    return existing or min(max(new, LOWEST_RATE), HIGHEST_RATE)


def _file_name(name: str) -> str:
    """A name that no file system refuses, folds into another or reads as a path."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", name):
        return name
    return "-".join([*re.findall("[a-z0-9]+", name.lower()[:40]), _digest(name)[:8]])


def _make_clip(job: Job, raw: Path, rate: int, out: Path, taken: set[str]) -> ClipEntry:
    stem = f"clips/{_file_name(job.system)}/{_file_name(job.sentence.sentence)}"
    while f"{stem}.flac" in taken:  # a manifest written by hand may use the name for another clip
        stem += "_"
    file = f"{stem}.flac"
    taken.add(file)
    sound = read_sound(raw)
    write_clip(prepare(sound, rate), out / file)
    return ClipEntry(
        **dict(job.sentence),
        system=job.system,
        file=file,
        sha256=file_hash(out / file),
        given="" if job.given == job.sentence.text else job.given,
        source_sha256=file_hash(raw) if isinstance(job.source, Path) else "",
        source_faults=tuple(sound.faults()),
    )
