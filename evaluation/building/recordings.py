"""A folder of an organiser's own audio, matched to sentences by the paths that a corpus gives or by file name."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from kolisten.evaluation.building.folders import files_under, is_audio, without_audio_suffix
from kolisten.evaluation.building.layouts import read_wav_scp
from kolisten.evaluation.building.sentences import SentenceTable
from kolisten.evaluation.files.ids import IdIndex, endings, relaxed_id
from kolisten.evaluation.files.text import loose, some_of
from kolisten.evaluation.sound.clip_files import ClipFiles
from kolisten.evaluation.sound.decoding import ClipError

Matches = dict[int, list[Path]]  # by the table's row

_HEADERLESS = (".pcm", ".raw")


def _key(name: str) -> str:
    return without_audio_suffix(unicodedata.normalize("NFKC", without_audio_suffix(name)))


class Recordings:
    """`matches` has the files of each row that has any. More than one is for the organiser to settle."""

    def __init__(self, folder: Path, table: SentenceTable, *, or_prompts: bool = False) -> None:
        self.folder, self._table = folder, table
        files = files_under(folder)
        self._headerless = [file.name for file in files if file.suffix.lower() in _HEADERLESS]
        self._names = _audio_names(files, folder)
        self._suffix = ""
        self.matches = self._match()
        self._are_prompts = or_prompts and not self.matches
        if self._are_prompts:
            self.matches = _prompts_among(self._names, table)

    def _match(self) -> Matches:
        table = self._table
        paths = {row: table.lines[row].audio for row in table.rows if table.lines[row].audio}
        listed = {row: file for row, path in paths.items() if (file := _existing(path, table.folder))}
        # A system's own wav.scp, as ESPnet writes one, says where each id's audio is.
        own, rows = read_wav_scp(self.folder), IdIndex((entry.sentence, row) for row, entry in table.rows.items())
        outputs = {
            row: f for name, path in own.items() for row in rows.get(name) if (f := _existing(path, self.folder))
        }
        inside = {Path(os.path.realpath(file)): file for file in self._names}
        exact = {
            row: [inside.get(file, file)] for row, file in (outputs or listed).items() if outputs or file in inside
        }
        if exact:
            return exact | self._by_name(paths, exact)
        if named := self._by_name(paths, {}):
            return named
        # The corpus's own folder stands for the recordings that it lists, wherever they are.
        is_the_corpus = table.folder.resolve().is_relative_to(self.folder.resolve())
        return {row: [file] for row, file in listed.items()} if is_the_corpus else {}

    def _by_name(self, paths: Mapping[int, str], skipping: Matches) -> Matches:
        rows = {row: entry for row, entry in self._table.rows.items() if row not in skipping}
        taken = {file for files in skipping.values() for file in files}
        names = {file: name for file, name in self._names.items() if file not in taken}
        ids = IdIndex((_key(entry.sentence), row) for row, entry in rows.items())
        listed = IdIndex((ending, row) for row in rows if row in paths for ending in endings(_key(paths[row])))
        repeats = Counter(loose(entry.text) for entry in rows.values())
        texts = {text: row for row, entry in rows.items() if repeats[text := loose(entry.text)] == 1}
        best: Matches = {}
        for suffix in _shared_suffixes(list(names.values())):
            stems = {file: name.removesuffix(suffix) for file, name in names.items()}
            found = _closest(stems, ids)
            for row, files in _closest(stems, listed).items():
                # If a row's id and its path name different files, it gets both, and the build is refused.
                by_id = found.get(row, [])
                found[row] = files if set(files) & set(by_id) else by_id + files
            claimed = {file for files in found.values() for file in files}
            for file, stem in stems.items():
                if file not in claimed and (row := texts.get(loose(stem.rpartition("/")[2]), 0)):
                    found.setdefault(row, []).append(file)
            if len(found) > len(best):
                best, self._suffix = found, suffix
        return self._without_other_takes(best)

    def _without_other_takes(self, found: Matches) -> Matches:
        """A subfolder that repeats a file of the folder itself, such as old/, is left out whole."""
        top = {file: file.relative_to(self.folder).parts[0] for files in found.values() for file in files}
        repeated = (files for files in found.values() if any(file.parent == self.folder for file in files))
        others = {top[file] for files in repeated for file in files if file.parent != self.folder}
        kept = {row: [file for file in files if top[file] not in others] for row, files in found.items()}
        return {row: files for row, files in kept.items() if files}

    def expected_name(self, row: int) -> str:
        line = self._table.lines[row]
        if listed := line.prompt if self._are_prompts else line.audio:
            return f"{_key(listed).rpartition('/')[2]}{self._suffix}.wav"
        return f"{_key(self._table.rows[row].sentence)}{self._suffix}.wav"

    def mismatch(self) -> str:
        """Why the folder cannot be used at all, if it cannot."""
        first = next(iter(self._table.rows))
        if not self._names and not self.matches:
            return f"{self.folder} has no audio files. {self._passed_over()}".strip()
        if not self.matches:
            return (
                f"no audio file in {self.folder} is named after a sentence. The id {self._table.rows[first].sentence} "
                f"needs {self.expected_name(first)}, and the folder has {some_of(self._unused(), 3)}. "
                f"{self._passed_over()}"
            ).strip()
        unused = {relaxed_id(_key(name).removesuffix(self._suffix)) for name in self._unused()}
        if "id" not in self._table.columns and "0" in unused and max(self._table.rows) not in self.matches:
            return (
                f"the files in {self.folder} are numbered from 0, and sentences without ids are numbered from 1, so "
                "each would get the wrong recording. Give the sentences an id column."
            )
        if "id" not in self._table.columns and self._table.corpus.was_picked and self._numbers():
            return (
                f"the files in {self.folder} are numbered, and the sentences' rows were filtered or reordered, so "
                "their places may not be those numbers. Give the sentences an id column."
            )
        return ""

    def title_doubt(self) -> str:
        """A title that passes for a sentence gives each numbered recording the text of the one before it."""
        table, numbers = self._table, self._numbers()
        if not table.corpus.may_open_with_title or not numbers or max(numbers) == len(table.rows):
            return ""
        first, entry = next(iter(table.rows.items()))
        return (
            f"{table.path} has {len(table.rows):,} lines and the files in {self.folder} are numbered up to "
            f'{max(numbers):,}, so row {first}, "{entry.text[:40]}", may be a title. If it is, delete it. '
            'To say that the list starts with a sentence, put a line with the word "text" above it.'
        )

    def _numbers(self) -> list[int]:
        stems = (relaxed_id(name.removesuffix(self._suffix).rpartition("/")[2]) for name in self._names.values())
        return [int(stem) for stem in stems if stem.isdecimal()]

    def notes(self) -> list[str]:
        notes = {
            f'files were matched without the "{self._suffix}" that ends all their names.': self._suffix,
            "each sentence's prompt audio is its reference.": self._are_prompts,
            f"not used, because no sentence has their names: {some_of(self._unused())}.": self._unused(),
            self._passed_over(): self._headerless,
        }
        return [f"{self.folder}: {note}" for note, applies in notes.items() if applies]

    def _unused(self) -> list[str]:
        used = {file for files in self.matches.values() for file in files}
        return [file.relative_to(self.folder).as_posix() for file in self._names if file not in used]

    def _passed_over(self) -> str:
        if not self._headerless:
            return ""
        return (
            f"Raw audio has no sample rate, so these were passed over: {some_of(self._headerless)}. Save them as WAV."
        )


def find_prompts(table: SentenceTable, folder: Path | None) -> Matches:
    """The files that the table's prompt column names: in `folder` at any depth, or else beside the table."""
    prompts = {row: table.lines[row].prompt for row in table.rows if table.lines[row].prompt}
    files = ClipFiles(table.folder)

    def beside(prompt: str) -> Path | None:
        with suppress(ClipError):  # it also finds a name in another letter case or Unicode form
            return files.find(prompt) or _existing(prompt, table.folder)
        return _existing(prompt, table.folder)

    found = {row: [file] for row, prompt in prompts.items() if (file := beside(prompt))}
    return found | (_prompts_among(_audio_names(files_under(folder), folder), table) if folder else {})


def _audio_names(files: list[Path], folder: Path) -> dict[Path, str]:
    return {file: _key(file.relative_to(folder).as_posix()) for file in files if is_audio(file.name)}


def _prompts_among(names: Mapping[Path, str], table: SentenceTable) -> Matches:
    files = IdIndex((ending, file) for file, name in names.items() for ending in endings(name))
    prompts = {row: table.lines[row].prompt for row in table.rows}
    return {row: found for row, prompt in prompts.items() if prompt and (found := files.find(_key(prompt))[1])}


def _existing(path: str, folder: Path) -> Path | None:
    """A corpus's paths start at its own folder, or where its tools were run."""
    candidates = (base / path.replace("\\", "/") for base in (folder, Path.cwd(), *folder.resolve().parents[:2]))
    return next((Path(os.path.realpath(file)) for file in candidates if os.path.isfile(file)), None)  # noqa: PTH113


def _shared_suffixes(names: list[str]) -> list[str]:
    """No suffix, and then each ending such as _gen that all the names have."""
    shared = os.path.commonprefix([name[::-1] for name in names])[::-1]  # noqa: RUF071 - by letter
    return ["", *(shared[found.start() :] for found in re.finditer(r"[-_. /]", shared))]


def _closest(stems: Mapping[Path, str], rows: IdIndex[int]) -> Matches:
    """For each row, the files that share the longest ending with it. A name that fits several rows fits none."""
    found: dict[int, dict[int, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for file, stem in stems.items():
        folders, fitting = rows.find(stem)
        if len(fitting) == 1:
            found[fitting[0]][stem.removeprefix(folders).strip("/").count("/")].append(file)
    return {row: by_depth[max(by_depth)] for row, by_depth in found.items()}
