"""Works out what a build must make and what it must leave alone, before anything is written."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from kolisten.evaluation.building.clips import Job
from kolisten.evaluation.building.companions import Companions, surviving_companions
from kolisten.evaluation.building.recordings import Matches, Recordings, find_prompts
from kolisten.evaluation.building.revision import Revision
from kolisten.evaluation.building.sentences import SentenceTable
from kolisten.evaluation.building.setting_checks import unmet_needs, with_derived
from kolisten.evaluation.building.sources import AudioSource, system_of
from kolisten.evaluation.engines.voice import EngineError, Voice
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import language_doubt, language_for, scorer_for
from kolisten.evaluation.sound.clip_files import file_hash
from kolisten.evaluation.sound.decoding import ClipError
from kolisten.evaluation.sound.measuring import read_sound
from kolisten.evaluation.study.contents import Contents
from kolisten.evaluation.study.entries import ClipEntry, CompanionEntry, SentenceEntry, SystemEntry
from kolisten.evaluation.study.listening_tests import REFERENCE, RUINED
from kolisten.evaluation.study.manifest_file import MOST_CLIPS, Manifest
from kolisten.evaluation.study.settings import Settings

_NAMED_ONE_BY_ONE = 5  # missing recordings; more are counted


@dataclass
class Plan:
    kept: dict[tuple[str, str], ClipEntry]  # by system and sentence
    systems: dict[str, SystemEntry]
    notes: list[str]
    jobs: list[Job] = field(default_factory=list)
    companions: Companions = field(default_factory=dict)  # those that are kept
    references: dict[str, Path] = field(default_factory=dict)  # new recordings, by sentence
    rates: dict[Path, int] = field(default_factory=dict)  # of the recordings


class Planner:
    def __init__(
        self, table: SentenceTable, revision: Revision, manifest: Manifest, settings: Settings, allow_missing: bool
    ) -> None:
        self._table, self._revision, self._manifest, self._settings = table, revision, manifest, settings
        self._allow_missing = allow_missing
        self._sentences = revision.sentences
        self._problems = list(revision.problems)
        systems = {
            clip.system: manifest.systems.get(clip.system) or SystemEntry(name=clip.system) for clip in revision.clips
        }
        kept = {(clip.system, clip.sentence): clip for clip in revision.clips}
        self._plan = Plan(kept, systems, [*table.notes, *revision.notes])

    def plan(self, sources: Mapping[str, AudioSource], anchors: Sequence[str], reference: Path | None) -> Plan:
        """Raises one InputError that lists every problem."""
        plan, manifest = self._plan, self._manifest
        for name, source in sources.items():
            try:
                self._add_system(name, source)
            except EngineError as error:
                self._problems.append(f"The system {name}: {error}")
        for name in anchors:
            if name in plan.systems:
                plan.systems[name] = plan.systems[name].model_copy(update={"anchor": True})
            elif name not in sources:
                self._problems.append(f"`anchors={[name]!r}`: no system has this name. Add it with `systems`.")

        clips = [*plan.kept.values(), *(job.entry() for job in plan.jobs)]
        self._keep_companions(clips)
        self._add_references(reference, {clip.sentence for clip in clips})
        remaining = {(clip.system, clip.sentence) for clip in clips}
        if removed := [clip.file for clip in manifest.clips.values() if (clip.system, clip.sentence) not in remaining]:
            plan.notes.append(f"Removed from the study, because their files are gone: {some_of(removed)}.")
        if len(clips) > MOST_CLIPS:
            self._problems.append(f"{self._table.path}: the study would pass the limit of {MOST_CLIPS:,} clips.")
        if not self._problems:
            contents = Contents(clips, {*plan.companions, *((REFERENCE, sentence) for sentence in plan.references)})
            needs = unmet_needs(self._settings, with_derived(self._settings, contents))
            self._problems += [f"{manifest.path}: {need}" for need in needs]
        if self._problems:
            raise InputError(*self._problems)
        return plan

    def _add_system(self, name: str, source: AudioSource) -> None:
        old = self._plan.systems.get(name)
        wanted = {row: e for row, e in self._sentences.items() if (name, e.sentence) not in self._plan.kept}
        if isinstance(source, Voice):
            source.use_language(language_for(self._settings.language))
        new = system_of(name, source)
        if old and old.engine and (old.engine, old.model, old.seed) != (new.engine, new.model, new.seed):
            made_by = f"{old.engine} {old.model}".strip() + ("" if old.seed is None else f" with seed {old.seed}")
            raise EngineError(f"the study already has a system of this name, from {made_by}. Give this one a new name.")
        if isinstance(source, Path):
            self._add_recordings(name, source, wanted)
        elif wanted:
            self._require_language(source)
            new = system_of(name, source, with_version=True)
            self._add_speech(name, source, wanted)
            if old and old.version not in ("", new.version):
                self._plan.notes.append(f"{name}: earlier clips are from {old.version}, the new from {new.version}.")
        else:
            self._plan.notes.append(f"{name} has all its clips, and said nothing. A new version needs a new name.")
        was_anchor = name in self._manifest.systems and self._manifest.systems[name].anchor
        self._plan.systems[name] = old or new.model_copy(update={"anchor": was_anchor, "added": date.today()})

    def _require_language(self, voice: Voice) -> None:
        """A clip is never made twice, so one in the wrong language's voice would stay in the study."""
        texts = (entry.text for entry in self._sentences.values())
        if voice.follows_language and (doubt := language_doubt(texts, self._settings.declared_language)):
            raise EngineError(f"{voice.engine} speaks the study's language. {doubt}")

    def _add_speech(self, name: str, voice: Voice, wanted: dict[int, SentenceEntry]) -> None:
        scorer = scorer_for(self._settings.readings.as_stored(), self._settings.language)
        for row, entry in wanted.items():
            try:
                self._plan.jobs.append(Job(name, entry, voice, voice.given(entry.text, scorer.spoken(entry.text))))
            except EngineError as error:
                self._problems.append(f'{self._table.where(row)}: {name} cannot say "{entry.text}": {error}')

    def _add_recordings(self, name: str, folder: Path, wanted: dict[int, SentenceEntry]) -> None:
        if folder.resolve().is_relative_to((self._manifest.path.parent / "clips").resolve()):
            raise EngineError(f"{folder} is where the study's clips are written. Move your recordings elsewhere.")
        recordings = Recordings(folder, self._table)
        if mismatch := recordings.mismatch():
            raise EngineError(mismatch)
        # A folder of practice and attention sentences alone is not a system under test.
        under_test = any(self._table.rows[row].kind == "test" for row in recordings.matches)
        kept = {row: self._plan.kept[name, e.sentence] for row, e in self._sentences.items() if row not in wanted}
        if wanted and under_test and (doubt := self._title_doubt(recordings)):
            raise EngineError(doubt)
        self._plan.jobs += [Job(name, wanted[row], f) for row, f in self._new_files(recordings.matches, wanted, kept)]
        self._note_gaps(recordings, wanted if under_test else ())

    def _title_doubt(self, recordings: Recordings) -> str:
        """There is none if the study has the first line as its first sentence already."""
        first = next(iter(self._table.rows.values()))
        is_known = any((clip.sentence, clip.text) == (first.sentence, first.text) for clip in self._revision.clips)
        return "" if is_known else recordings.title_doubt()

    def _keep_companions(self, clips: list[ClipEntry]) -> None:
        """A companion goes when its sentence gets another text, and a ruined clip when its original is replaced."""
        before = {clip.sentence: clip.text for clip in self._manifest.clips.values()}
        same = {clip.sentence for clip in clips if before.get(clip.sentence) == clip.text} | self._revision.corrected
        replaced = {c.sentence for c in self._manifest.clips.values() if (c.system, c.sentence) not in self._plan.kept}
        self._plan.companions = {
            (role, sentence): entry
            for (role, sentence), entry in surviving_companions(self._manifest, same).items()
            if role != RUINED or sentence not in replaced
        }

    def _add_references(self, folder: Path | None, spoken: set[str]) -> None:
        table = self._table
        ids = {row: entry.sentence for row, entry in self._sentences.items() if entry.sentence in spoken}
        kept = {row: old for row, sentence in ids.items() if (old := self._plan.companions.get((REFERENCE, sentence)))}
        wanted = [row for row in ids if row not in kept]
        matches: Matches = {}
        if folder and not folder.is_dir():
            self._problems.append(f"`reference={str(folder)!r}`: there is no such folder.")
        elif table.corpus.has_prompts:
            matches = find_prompts(table, folder)
            lost = {table.lines[row].prompt: row for row in reversed(wanted) if row not in matches}
            self._problems += [
                f"{table.where(row)}: the prompt {prompt} is missing. Put it beside the table, or name its folder "
                "with `reference`."
                for prompt, row in reversed(lost.items())
                if prompt
            ][:_NAMED_ONE_BY_ONE]
        elif folder:
            recordings = Recordings(folder, table, or_prompts=True)
            if mismatch := recordings.mismatch() or self._title_doubt(recordings):
                self._problems.append(f"`reference`: {mismatch}")
                return
            matches = recordings.matches
            self._note_gaps(recordings, wanted)
        self._plan.references = {ids[row]: file for row, file in self._new_files(matches, wanted, kept)}

    def _new_files(
        self, found: Matches, wanted: Collection[int], kept: Mapping[int, ClipEntry | CompanionEntry]
    ) -> Iterator[tuple[int, Path]]:
        """The recording of each row that has none in the study yet. Every fault of a file is noted on the way."""
        changed = []
        for row in sorted([*wanted, *kept]):
            matches = found.get(row, [])
            if len(matches) > 1:
                names = some_of([str(file) for file in matches])
                self._problems.append(
                    f"{self._table.where(row)}: sentence {self._table.rows[row].sentence} has several files ({names}). "
                    "Keep one, or name the subfolder that holds this system alone."
                )
            elif matches and row not in kept:
                self._open(matches[0])
                yield row, matches[0]
            elif matches and _is_another_recording(matches[0], kept[row]):
                changed.append(row)
        if not changed:
            return
        news = (
            f"These recordings have changed since they were built: {some_of([str(found[row][0]) for row in changed])}."
        )
        clips = some_of([kept[row].file for row in changed])
        if self._deleted_some(kept.values()):
            self._plan.notes.append(f"{news} Their clips were not deleted, so they stay: {clips}.")
        else:  # the study would go on playing the old audio, and its verdict would pass for the new
            self._problems.append(
                f"{news} A new version needs a new name. To replace the study's clips and set their votes aside, "
                f"delete {clips} from its folder. To keep them, leave these recordings out."
            )

    def _deleted_some(self, kept: Collection[ClipEntry | CompanionEntry]) -> bool:
        """Whether the organiser has chosen which of this system's clips, or of the references, to replace."""
        if isinstance(first := next(iter(kept)), CompanionEntry):
            return len(self._plan.companions) < len(self._manifest.companions)
        before = ((clip.system, clip.sentence) for clip in self._manifest.clips.values() if clip.system == first.system)
        return not all(key in self._plan.kept for key in before)

    def _note_gaps(self, recordings: Recordings, wanted: Collection[int]) -> None:
        lacking = [row for row in wanted if row not in recordings.matches and self._sentences[row].kind == "test"]
        if lacking and not self._allow_missing:
            self._problems += self._missing(recordings, lacking)
        self._plan.notes += recordings.notes()

    def _open(self, file: Path) -> None:
        try:
            self._plan.rates[file] = self._plan.rates.get(file) or read_sound(file).rate
        except ClipError as error:
            self._problems.append(f"{file} {error}")

    def _missing(self, recordings: Recordings, rows: list[int]) -> Iterator[str]:
        if len(rows) > _NAMED_ONE_BY_ONE:
            names = some_of([recordings.expected_name(row) for row in rows], _NAMED_ONE_BY_ONE)
            yield (
                f"{recordings.folder} lacks {len(rows):,} of the {len(self._sentences):,} sentences: {names}. "
                "Add them, or build with `allow_missing=True`."
            )
        else:
            for row in rows:
                yield (
                    f"{self._table.where(row)}: {recordings.folder} has no {recordings.expected_name(row)}, in this or "
                    "another format. Add it, or build with `allow_missing=True`."
                )
        yield from recordings.notes()


def _is_another_recording(file: Path, kept: ClipEntry | CompanionEntry) -> bool:
    """An entry that was written by hand does not say what it was made from."""
    return bool(kept.source_sha256) and file_hash(file) not in (kept.source_sha256, kept.sha256)
