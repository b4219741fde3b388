"""Reads sentences in the layouts of speech corpora. Each reader gives lines as they are written, unchecked."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path, PurePosixPath

import pandas as pd

from kolisten.evaluation.building.folders import files_under, is_audio, without_audio_suffix
from kolisten.evaluation.files.cells import as_text, number_if_any
from kolisten.evaluation.files.headers import Headers
from kolisten.evaluation.files.limits import Size
from kolisten.evaluation.files.lists import read_list
from kolisten.evaluation.files.tables import WORKBOOKS, read_table
from kolisten.evaluation.files.text import read_lines, read_text, some_of
from kolisten.evaluation.problems import InputError, refuse

MOST_SENTENCES = 50_000
SIDECAR_SUFFIXES = (".txt", ".lab")
_FILE_NAME = ("file", "filename", "파일", "파일명", "파일 이름")
COLUMNS = {
    "id": ("sentence_id", "번호", "문장 번호", "아이디", "순번", "연번", "no", "number", *_FILE_NAME),
    "text": (
        "문장", "sentence", "텍스트", "대본", "원문", "script", "transcript", "reference", "sentences", "내용",
        "transcription",
    ),
    "category": ("범주", "분류", "카테고리"),
    "tags": ("태그", "tag"),
    "variants": ("허용 표기", "variant"),
    "entities": ("개체", "개체명", "entity"),
    "kind": ("종류",),
    "held_out": ("비공개",),
    "expected": ("expected score", "정답 점수"),
    "speaker": ("speaker_id", "화자"),
    "instruction": ("지시", "지시문"),
}  # fmt: skip
_CORPUS_COLUMNS = {
    "audio": ("audio_filepath", "audio_path", "audio_file", "wav_path", "file_path", "path", "wav", *_FILE_NAME),
    "spoken": ("normalized_text", "normalised_text", "text_normalized", "normalized_transcription", "spoken_form"),
    "prompt": ("prompt_audio", "prompt_wav", "프롬프트", "기준 음성"),
}
_READ_COLUMNS = COLUMNS | _CORPUS_COLUMNS | {"offset": ()}
# In prose a space follows a comma, unless it groups digits.
_COLUMN_BREAK = re.compile(r"[\t|;]|,(?!\s|\d{3})|^[\w-]*\d,\s")
NUMBERED = re.compile(r"(?P<id>\d+)[.)]\s+(?P<text>.+)")


@dataclass(frozen=True, slots=True)
class Line:
    """What a corpus says of one sentence."""

    cells: dict[str, str]  # under the names of COLUMNS
    spoken: str = ""  # the text with its numbers in words
    audio: str = ""  # the path of its recording
    prompt: str = ""  # the path of the recording whose voice a system was told to copy
    file: Path | None = None  # where it is written, in a corpus of several text files
    row: int = 0  # in that file


@dataclass(frozen=True, slots=True)
class Corpus:
    lines: dict[int, Line]  # by the row that the user sees
    notes: list[str] = field(default_factory=list)
    has_prompts: bool = False  # in a column, which makes them the sentences' references
    may_open_with_title: bool = False  # it has no heading and no ids, and a title can look like any sentence
    was_picked: bool = False  # a DataFrame whose rows were filtered or reordered, so their places are no ids


def filled_lines(path: Path) -> Iterator[tuple[int, str]]:
    Size(path, MOST_SENTENCES).glance_at_lines()
    return ((row, line.strip()) for row, line in enumerate(read_lines(path), 1) if line.replace("|", "").strip())


def read_plain_list(path: Path, column_break: re.Pattern[str] | None = None) -> Corpus:
    lines = read_list(path, ("text", *COLUMNS["text"]), column_break, most_rows=MOST_SENTENCES, titled=True)
    numbered = {row: match.groupdict() for row, line in lines.items() if (match := NUMBERED.fullmatch(line))}
    cells = numbered if len(numbered) == len(lines) else {row: {"text": line} for row, line in lines.items()}
    first_row, first = (1, "") if path.suffix.lower() in WORKBOOKS or not lines else next(filled_lines(path))
    has_title = first and first_row not in lines and not Headers(path, COLUMNS, ()).fit([first])
    notes = [f'{path}, row {first_row}: "{first[:40]}" was taken for a title.'] if has_title else []
    unheaded = cells is not numbered and first_row in lines
    return Corpus({row: Line(found) for row, found in cells.items()}, notes, may_open_with_title=unheaded)


def read_list_if_plain(path: Path) -> Corpus:
    """Has no lines if the file is a table."""
    return read_plain_list(path, _COLUMN_BREAK)


def read_columns(path: Path) -> Corpus:
    """A table with a header, which is also what NeMo manifests and the Hub's audio folders are."""
    return _of_columns(read_table(path, _READ_COLUMNS, required=["text"], most_rows=MOST_SENTENCES), path)


def read_frame(frame: pd.DataFrame, name: Path) -> Corpus:
    """A DataFrame, with its rows numbered from 1. An index that has a name is a column."""
    Size(name, MOST_SENTENCES).require(len(frame))
    was_picked = not frame.index.equals(pd.RangeIndex(len(frame)))
    frame = frame.reset_index(drop=not any(frame.index.names))
    cells = frame.astype(object).where(frame.notna(), None).map(as_text)
    cells.columns = pd.Index(Headers(name, _READ_COLUMNS, ["text"]).rename(list(map(str, frame.columns))))
    filled = cells.set_axis(range(1, len(cells) + 1))[(cells != "").any(axis="columns").to_numpy()]
    return replace(_of_columns(filled, name), was_picked=was_picked)


def _of_columns(frame: pd.DataFrame, path: Path) -> Corpus:
    # Other tools call the words that a model is given a prompt too.
    has_prompts = "prompt" in frame and any(map(is_audio, frame["prompt"]))
    known = [name for name in COLUMNS | _CORPUS_COLUMNS if has_prompts or name != "prompt"]
    # Sheets are often numbered further than they are filled.
    filled = frame.index[(frame.drop(columns="id", errors="ignore") != "").any(axis="columns")]
    names = [name for name in (*known, "offset") if name in frame]
    lines = {}
    for row, *values in frame.loc[: max(filled, default=0), names].itertuples():
        cells = dict(zip(names, values, strict=True))
        spoken, audio, prompt = (cells.pop(name, "") for name in ("spoken", "audio", "prompt"))
        audio = audio or (cells["id"] if is_audio(cells.get("id", "")) else "")
        if number_if_any(cells.pop("offset", "")) > 0 and audio:
            raise InputError(f"{path}, row {row}: it has an offset into a longer recording. Cut the sentences apart.")
        lines[row] = Line(cells, spoken, audio if is_audio(audio) or "/" in audio else "", prompt.strip())
    unused = [name for name in frame.columns if name not in known]
    notes = [f"{path}: these columns are not used: {some_of(unused)}."] if unused else []
    return Corpus(_named_after_audio(lines) if "id" not in frame else lines, notes, has_prompts)


def _named_after_audio(lines: dict[int, Line]) -> dict[int, Line]:
    """Gives each line the name of its recording as its id, with as many of its folders as tell them all apart."""
    if not any(line.audio for line in lines.values()):
        return lines
    paths = {row: PurePosixPath(without_audio_suffix(line.audio)).parts for row, line in lines.items()}
    distinct, depth = len(set(paths.values())), 1
    while len({parts[-depth:] for parts in paths.values()}) < distinct:
        depth += 1
    return {
        row: replace(line, cells={**line.cells, "id": "/".join(paths[row][-depth:])}) for row, line in lines.items()
    }


def barred_cells(line: str) -> list[str]:
    """Quotes are part of the text in these layouts, unless a CSV writer has put them around the id too."""
    cells = [cell.strip() for cell in line.rstrip("| \t").split("|")]
    if all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells):
        return [cell[1:-1].replace('""', '"') for cell in cells]
    return cells


def _read_barred(path: Path, shape: str, line_of: Callable[..., Line], widths: range) -> dict[int, Line]:
    rows = {row: barred_cells(line) for row, line in filled_lines(path)}
    refuse([f"{path}, row {row}: write it as {shape}." for row, cells in rows.items() if len(cells) not in widths])
    return {row: line_of(*cells) for row, cells in rows.items()}


def read_ljspeech(path: Path) -> Corpus:
    def line_of(name: str, text: str, spoken: str = "") -> Line:
        return Line({"id": name, "text": text or spoken}, spoken, name if is_audio(name) else "")

    lines = _read_barred(path, "id|text|normalised text", line_of, range(2, 4))
    return Corpus(_named_after_audio(lines) if all(line.audio for line in lines.values()) else lines)


def read_kss(path: Path) -> Corpus:
    def line_of(audio: str, text: str, spoken: str, *_: str) -> Line:
        return Line({"text": text}, spoken, audio)

    return Corpus(_named_after_audio(_read_barred(path, "audio|text|spoken form|…", line_of, range(3, 8))))


def read_seed_tts(path: Path) -> Corpus:
    def line_of(name: str, *rest: str) -> Line:
        # The short forms are id|text and id|text|prompt audio.
        _, prompt, text, audio = (*rest, "")[:4] if len(rest) > 2 else ("", "".join(rest[1:]), rest[0], "")
        return Line({"id": without_audio_suffix(name), "text": text}, audio=audio, prompt=prompt)

    return Corpus(_read_barred(path, "id|prompt text|prompt audio|text", line_of, range(2, 6)))


def read_wav_scp(folder: Path) -> dict[str, str]:
    """The path of each id's recording. It is empty where a command is given, since a command is never run."""
    if not (folder / "wav.scp").is_file() or (folder / "segments").exists():  # then the ids are of whole recordings
        return {}
    paths = {}
    for name, rest in (_id_and_rest(line) for _, line in filled_lines(folder / "wav.scp")):
        paths[name] = "" if rest.endswith("|") else rest
    return paths


def _id_and_rest(line: str) -> tuple[str, str]:
    name, *rest = line.split(maxsplit=1)
    return name, "".join(rest)


def read_kaldi(path: Path) -> Corpus:
    audio = read_wav_scp(path.parent)
    rows = {row: _id_and_rest(line) for row, line in filled_lines(path)}
    lines = {row: Line({"id": name, "text": text}, audio=audio.get(name, "")) for row, (name, text) in rows.items()}
    notes = []
    if commands := [name for name, found in audio.items() if not found]:
        notes.append(
            f"{path.parent / 'wav.scp'}: its commands are never run, so these are found by id: {some_of(commands)}."
        )
    return Corpus(lines, notes)


def read_librispeech(path: Path) -> Corpus:
    if path.is_file():
        return read_kaldi(path)
    files = [file for file in files_under(path) if file.name.lower().endswith(".trans.txt")]
    return _gathered(
        path, (replace(line, file=file, row=row) for file in files for row, line in read_kaldi(file).lines.items())
    )


def read_sidecars(folder: Path) -> Corpus:
    files = files_under(folder)
    texts = [file for file in files if file.suffix.lower() in SIDECAR_SUFFIXES]
    recordings = {str(file.with_suffix("")).casefold(): file for file in files if is_audio(file.name)}
    beside = {text: recordings.get(str(text.with_suffix("")).casefold()) for text in texts}
    # A corpus may keep its texts in a folder of their own. Among recordings, a lone text is a README or the like.
    lone = [text for text in texts if not beside[text]] if any(beside.values()) else []
    Size(folder, MOST_SENTENCES).require(len(texts) - len(lone))
    lines = (
        Line({"text": read_text(text)}, audio=(audio or text.with_suffix("")).relative_to(folder).as_posix(), file=text)
        for text, audio in beside.items()
        if audio or not lone
    )
    notes = [f"{folder}: not used, because no audio is beside them: {some_of([text.name for text in lone])}."]
    return Corpus(_named_after_audio(_gathered(folder, lines).lines), notes if lone else [])


def _gathered(folder: Path, lines: Iterator[Line]) -> Corpus:
    gathered = dict(enumerate(islice(lines, MOST_SENTENCES + 1), 1))
    Size(folder, MOST_SENTENCES).require(len(gathered))
    return Corpus(gathered)


@dataclass(frozen=True, slots=True)
class CorpusLayout:
    title: str
    read: Callable[[Path], Corpus]
    is_corpus: bool = True  # made by others, so a sentence that it repeats is left out and not refused


LAYOUTS: Mapping[str, CorpusLayout] = {
    "table": CorpusLayout("a table with a header", read_columns, is_corpus=False),
    "list": CorpusLayout("a list with one sentence a line", read_plain_list, is_corpus=False),
    "ljspeech": CorpusLayout("LJSpeech", read_ljspeech),
    "kss": CorpusLayout("KSS", read_kss),
    "seed-tts": CorpusLayout("Seed-TTS", read_seed_tts),
    "kaldi": CorpusLayout("Kaldi", read_kaldi),
    "librispeech": CorpusLayout("LibriSpeech", read_librispeech),
    "nemo": CorpusLayout("a NeMo manifest", read_columns),
    "hub": CorpusLayout("a Hub audio folder", read_columns),
    "sidecars": CorpusLayout("sidecar files", read_sidecars),
}
