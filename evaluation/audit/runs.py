"""Finds the runs at a path, and pairs each summary with its ledger."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from kolisten.evaluation.audit.ledger import read_ledger
from kolisten.evaluation.audit.summary import SUMMARY, RunSummary, read_summaries
from kolisten.evaluation.files.text import loose, nfc
from kolisten.evaluation.problems import InputError

RUNS, RUN_PREFIX, LEDGER_PREFIX, LOG = "runs", "run_", "transcripts__", "run.log"
MOST_FOLDERS = 100_000

_TABLES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet")


@dataclass(frozen=True)
class Run:
    folder: Path
    name: str
    ledger: Path | None = None
    summary: RunSummary | None = None
    problems: tuple[str, ...] = ()  # why its summary cannot be read
    alone: bool = False  # a ledger outside any run, so no summary is expected

    @property
    def model(self) -> str:
        return (self.summary and self.summary.model) or (_model_of(self.ledger) if self.ledger else "")

    @property
    def dataset(self) -> str:
        return self.summary.dataset if self.summary else ""


def find_runs(path: Path) -> list[Run]:
    """A run with several ledgers gives one Run for each."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder.")
    if path.is_dir():
        runs = [run for folder in _run_folders(path) for run in _runs_in(folder)] or _runs_in(path)
    elif path.name.lower() in (SUMMARY, LOG):
        runs = _runs_in(path.parent)
    else:
        beside = _runs_in(path.parent) if file_in(path.parent, SUMMARY) else []
        runs = [run for run in beside if (run.ledger == path and run.summary) or (run.problems and _model_of(path))]
        runs = runs or [Run(path.parent, nfc(path.name), path, alone=True)]
    if not runs:
        raise InputError(
            f"{path}: there are no runs here. A run is a folder with {SUMMARY} and {LEDGER_PREFIX}<model>.csv. "
            "A ledger alone may be named as a file."
        )
    return runs


def file_in(folder: Path, name: str) -> Path | None:
    return next((file for file in _files(folder) if file.name.lower() == name), None)


def names_agree(first: str, second: str) -> bool:
    """openai/whisper-small is also written openai_whisper-small and Whisper small."""
    return first == second or not _ways_to_write(first).isdisjoint(_ways_to_write(second))


@lru_cache(maxsize=65_536)
def _ways_to_write(name: str) -> set[str]:
    return {loose(name), loose(name.rpartition("/")[2])} - {""}


def _run_folders(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    seen = set()
    for where, inner, files in os.walk(top, onerror=refuse, followlinks=True):
        folder = Path(where)
        if folder.resolve() in seen:
            inner.clear()
            continue
        seen.add(folder.resolve())
        if len(seen) > MOST_FOLDERS:
            raise InputError(f"{top}: this holds over {MOST_FOLDERS:,} folders. Name the one with the runs.")
        inner[:] = sorted(name for name in inner if not name.startswith((".", "__")))
        holds_runs = any(name.lower() == RUNS or name.lower().startswith(RUN_PREFIX) for name in inner)
        has_ledger = any(name.lower().startswith(LEDGER_PREFIX) for name in files)
        if has_ledger or (not holds_runs and (_is_named_as_run(folder) or SUMMARY in map(str.lower, files))):
            yield folder


def _runs_in(folder: Path) -> list[Run]:
    name, ledgers, file = nfc(folder.resolve().name), _ledgers_in(folder), file_in(folder, SUMMARY)
    if not file and not _is_named_as_run(folder):
        return [Run(folder, nfc(ledger.name), ledger, alone=True) for ledger in ledgers]
    try:
        summaries = read_summaries(file) if file else []
    except InputError as error:
        return [Run(folder, name, problems=error.problems)]
    if len(summaries) <= 1 and len(ledgers) <= 1:
        return [Run(folder, name, next(iter(ledgers), None), next(iter(summaries), None))]
    runs = []
    for summary in summaries:
        named = [ledger for ledger in ledgers if names_agree(summary.model, _model_of(ledger))]
        ledger = next((ledger for ledger in named if _model_of(ledger) == summary.model), next(iter(named), None))
        ledgers = [other for other in ledgers if other != ledger]
        runs.append(Run(folder, name, ledger, summary))
    return runs + [Run(folder, name, ledger) for ledger in ledgers]


def _ledgers_in(folder: Path) -> list[Path]:
    tables = [file for file in _files(folder) if file.suffix.lower() in _TABLES]
    named = [file for file in tables if file.name.lower().startswith(("transcripts", "ledger"))]
    return named or list(filter(_is_ledger, tables))


def _is_ledger(path: Path) -> bool:
    try:
        return "cer_err" in read_ledger(path).cells
    except InputError:
        return False


def _files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if file.is_file() and not file.name.startswith((".", "~$")))


def _is_named_as_run(folder: Path) -> bool:
    return folder.resolve().name.lower().startswith(RUN_PREFIX)


def _model_of(ledger: Path) -> str:
    return nfc(ledger.stem[len(LEDGER_PREFIX) :]) if ledger.stem.lower().startswith(LEDGER_PREFIX) else ""
