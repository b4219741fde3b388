"""Works out what a build must make and what it must leave alone, before anything is written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evaluation.building.companions import surviving_companions
from evaluation.building.recordings import list_recordings, match_recordings
from evaluation.building.sentences import SentenceTable
from evaluation.building.sources import Source
from evaluation.engines.voice import EngineError, Voice
from evaluation.files.text import some_of
from evaluation.problems import InputError
from evaluation.scoring.scorer import Scorer
from evaluation.sound.clip_files import ClipError, ClipFiles, file_hash
from evaluation.sound.measuring import read_sound
from evaluation.study.entries import ClipEntry, CompanionEntry, SentenceEntry, SystemEntry
from evaluation.study.listening_tests import REFERENCE
from evaluation.study.manifest_file import MOST_CLIPS, Manifest, text_id
from evaluation.study.needs import Contents, unmet_needs

RECORDINGS = "recordings"  # the engine of a system that came as a folder


@dataclass(frozen=True, slots=True)
class Job:
    system: str
    sentence: SentenceEntry
    source: Path | Voice  # a recording, or an engine
    given: str = ""

    def entry(self, file: str) -> ClipEntry:
        given = "" if self.given == self.sentence.text else self.given
        return ClipEntry(**dict(self.sentence), system=self.system, file=file, given=given)


@dataclass
class Plan:
    kept: dict[tuple[str, str], ClipEntry] = field(default_factory=dict)  # by system and sentence
    jobs: list[Job] = field(default_factory=list)
    companions: dict[tuple[str, str], CompanionEntry] = field(default_factory=dict)  # those kept, by role and sentence
    references: dict[str, Path] = field(default_factory=dict)  # new recordings, by sentence
    systems: dict[str, SystemEntry] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Planner:
    def __init__(self, table: SentenceTable, manifest: Manifest, allow_missing: bool) -> None:
        self._table = table
        self._manifest = manifest
        self._allow_missing = allow_missing
        self._plan = Plan()
        self._problems: list[str] = []
        self._sentences: dict[int, SentenceEntry] = {}  # the table's rows, under the ids that the study has for them

    def plan(self, sources: dict[str, Source], anchors: Sequence[str], reference: Path | None) -> Plan:
        """Raises one InputError that lists every problem."""
        plan, manifest = self._plan, self._manifest
        if self._table.unused:
            plan.notes.append(f"{self._table.path}: these columns are not used: {some_of(self._table.unused)}.")
        lost = self._keep_existing_clips()
        self._match_sentences()
        for name, source in sources.items():
            try:
                self._add_system(name, source)
            except EngineError as error:
                self._problems.append(f"--system {name}: {error}")
        for name in anchors:
            if name in plan.systems:
                plan.systems[name] = plan.systems[name].model_copy(update={"anchor": True})
            elif name not in sources:
                self._problems.append(f"--anchor {name}: no system has this name. Add it with --system {name}=FOLDER.")

        clips = [*plan.kept.values(), *(job.entry("unmade") for job in plan.jobs)]
        plan.companions = surviving_companions(manifest, {clip.sentence for clip in clips})
        if reference:
            self._add_references(reference, {clip.sentence for clip in clips})

        remade = {(job.system, job.sentence.sentence) for job in plan.jobs}
        if removed := [clip.file for clip in lost if (clip.system, clip.sentence) not in remade]:
            plan.notes.append(f"Removed from the study, because their files are gone: {some_of(removed)}.")
        if len(plan.kept) + len(plan.jobs) > MOST_CLIPS:
            self._problems.append(f"{self._table.path}: the study would pass the limit of {MOST_CLIPS:,} clips.")
        if not self._problems:
            contents = Contents(clips, {*plan.companions, *((REFERENCE, sentence) for sentence in plan.references)})
            needs = unmet_needs(manifest.settings, contents.with_derived(manifest.settings))
            self._problems += [f"{manifest.path}: {need}" for need in needs]
        if self._problems:
            raise InputError(*self._problems)
        return plan

    def _keep_existing_clips(self) -> list[ClipEntry]:
        """Gives the clips whose files have been deleted, which is how an organiser asks for one to be made again."""
        files = ClipFiles(self._manifest.path.parent)
        lost = []
        for number, clip in self._manifest.clips.items():
            try:
                if not files.find(clip.file):
                    lost.append(clip)
                    continue
            except ClipError as error:
                self._problems.append(f"{self._manifest.where(number)}: {clip.file} {error}")
            self._plan.kept[clip.system, clip.sentence] = clip
        speaking = dict.fromkeys(system for system, _ in self._plan.kept)
        self._plan.systems = {name: self._manifest.systems.get(name) or SystemEntry(name=name) for name in speaking}
        return lost

    def _match_sentences(self) -> None:
        kept = self._plan.kept
        texts = {clip.sentence: clip.text for clip in kept.values()}
        ids = {clip.text: clip.sentence for clip in self._manifest.clips.values()}
        for row, entry in self._table.rows.items():
            sentence = ids.get(entry.text, entry.sentence)  # votes know a sentence by the id that it first had
            if texts.get(sentence, entry.text) != entry.text:
                if "id" in self._table.columns:
                    self._problems.append(
                        f'{self._table.where(row)}: the clips of sentence {sentence} say "{texts[sentence]}". '
                        "Give the new text a new id, or delete those clips to have them made again."
                    )
                    continue
                sentence = text_id(entry.text)
            self._sentences[row] = entry.model_copy(update={"sentence": sentence})

        by_id = {entry.sentence: entry for entry in self._sentences.values()}
        if len(by_id) < len(self._sentences):
            self._problems.append(f"{self._table.path}: a new sentence has an id that the study gave to another.")
        described = self._table.columns - {"id", "text"}
        for key, clip in kept.items():
            if clip.sentence in by_id:
                kept[key] = clip.model_copy(update={name: getattr(by_id[clip.sentence], name) for name in described})
        # What the table has no column for, new clips take from the study.
        undescribed = set(SentenceEntry.model_fields) - described
        known = {clip.sentence: {name: getattr(clip, name) for name in undescribed} for clip in kept.values()}
        self._sentences = {row: e.model_copy(update=known.get(e.sentence)) for row, e in self._sentences.items()}
        if absent := [sentence for sentence in texts if sentence not in by_id]:
            self._plan.notes.append(f"Kept in the study, though not in the table: sentences {some_of(absent)}.")

    def _add_system(self, name: str, source: Source) -> None:
        old = self._plan.systems.get(name)
        new = SystemEntry(name=name, engine=RECORDINGS)
        if isinstance(source, Voice):
            new = SystemEntry(name=name, engine=source.engine, model=source.model, seed=source.seed)
        if old and old.engine and (old.engine, old.model, old.seed) != (new.engine, new.model, new.seed):
            made_by = f"{old.engine} {old.model}".strip() + ("" if old.seed is None else f" with seed {old.seed}")
            raise EngineError(f"the study already has a system of this name, from {made_by}. Give this one a new name.")

        wanted = {row: e for row, e in self._sentences.items() if (name, e.sentence) not in self._plan.kept}
        if isinstance(source, Path):
            self._add_recordings(name, source, wanted)
        elif wanted:
            new = new.model_copy(update={"version": source.version()})
            self._add_speech(name, source, wanted)
            if old and old.version not in ("", new.version):
                self._plan.notes.append(f"{name}: earlier clips are from {old.version}, the new from {new.version}.")
        was_anchor = name in self._manifest.systems and self._manifest.systems[name].anchor
        self._plan.systems[name] = old or new.model_copy(update={"anchor": was_anchor})

    def _add_speech(self, name: str, voice: Voice, wanted: dict[int, SentenceEntry]) -> None:
        scorer = Scorer(self._manifest.settings.readings)
        for row, entry in wanted.items():
            try:
                self._plan.jobs.append(Job(name, entry, voice, voice.given(entry.text, scorer.spoken(entry.text))))
            except EngineError as error:
                self._problems.append(f'{self._table.where(row)}: {name} cannot say "{entry.text}": {error}')

    def _add_recordings(self, name: str, folder: Path, wanted: dict[int, SentenceEntry]) -> None:
        if folder.resolve().is_relative_to((self._manifest.path.parent / "clips").resolve()):
            raise EngineError(f"{folder} is where the study's clips are written. Move your recordings elsewhere.")
        files = list_recordings(folder)
        found = match_recordings(files, self._table.rows.values())
        if not found:
            raise EngineError(
                f"no audio file in {folder} is named after a sentence, as in "
                f"{next(iter(self._table.rows.values())).sentence}.wav. It has: {some_of([f.name for f in files])}."
            )
        # A folder of practice and attention sentences alone is not a system under test.
        under_test = any(entry.kind == "test" and entry.sentence in found for entry in self._table.rows.values())
        for row, entry in self._sentences.items():
            label = self._table.rows[row].sentence
            matches = found.get(label, [])
            if len(matches) > 1:
                names = some_of([file.name for file in matches])
                self._problems.append(f"{folder}: sentence {label} has several files ({names}). Keep one.")
            elif row not in wanted:
                self._note_if_changed(self._plan.kept[name, entry.sentence], matches)
            elif matches:
                self._add_recording(Job(name, entry, matches[0]), matches[0])
            elif entry.kind == "test" and under_test and not self._allow_missing:
                self._problems.append(
                    f"{self._table.where(row)}: {folder} has no {label}.wav (or .flac, .mp3, .ogg). "
                    "Add it, or build with --allow-missing."
                )
        used = {file for matches in found.values() for file in matches}
        if unused := [file.name for file in files if file not in used]:
            self._plan.notes.append(f"{folder}: not used, because no sentence has their names: {some_of(unused)}.")

    def _add_references(self, folder: Path, spoken: set[str]) -> None:
        if not folder.is_dir():
            self._problems.append(f"--reference {folder}: there is no such folder.")
            return
        found = match_recordings(list_recordings(folder), self._table.rows.values())
        for row, entry in self._sentences.items():
            label = self._table.rows[row].sentence
            if (REFERENCE, entry.sentence) in self._plan.companions or entry.sentence not in spoken:
                continue
            if len(matches := found.get(label, [])) == 1:
                self._plan.references[entry.sentence] = matches[0]
            elif matches or entry.kind == "test":
                self._problems.append(f"{self._table.where(row)}: {folder} needs one {label}.wav.")

    def _add_recording(self, job: Job, file: Path) -> None:
        try:
            read_sound(file)
        except ClipError as error:
            self._problems.append(f"{file} {error}")
        self._plan.jobs.append(job)

    def _note_if_changed(self, clip: ClipEntry, matches: list[Path]) -> None:
        if matches and clip.source_sha256 not in ("", file_hash(matches[0])):
            self._plan.notes.append(
                f"{matches[0]} has changed, but {clip.file} was kept because it may have votes. "
                "Delete that clip to have it made again."
            )
