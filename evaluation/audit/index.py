"""index.json and index.csv: the list of the runs."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from kolisten.evaluation.audit.figures import agree, shown
from kolisten.evaluation.audit.ledger import csv_text
from kolisten.evaluation.audit.outcome import Outcome
from kolisten.evaluation.audit.runs import RUN_PREFIX, RUNS, Run, file_in, names_agree
from kolisten.evaluation.audit.summary import RunSummary, summary_of
from kolisten.evaluation.files.spreadsheet import restore
from kolisten.evaluation.files.tables import read_table
from kolisten.evaluation.files.text import loose, nfc, parse_json, read_text
from kolisten.evaluation.problems import InputError

INDEX_JSON, INDEX_CSV = "index.json", "index.csv"
RUN_COLUMN = ("run", "run_id", "run_name", "run_dir", "id")


class _IndexEntry(NamedTuple):
    run: str
    model: str
    dataset: str
    n: int | None
    cer: float | None
    wer: float | None
    rtf: float | None
    ledger: str | None
    labels: str


def index_files(runs: Sequence[tuple[Run, Sequence[str]]]) -> dict[str, str]:
    """Both files, for some runs with their labels. The figures are those that the runs state."""
    entries = [_entry(run, labels) for run, labels in sorted(runs, key=lambda pair: pair[0].name)]
    return {
        INDEX_JSON: json.dumps([entry._asdict() for entry in entries], ensure_ascii=False, indent=1) + "\n",
        INDEX_CSV: csv_text(pd.DataFrame(entries, columns=_IndexEntry._fields)),
    }


def index_folder(parent: Path, top: Path) -> Path:
    """Where the runs in `parent` are listed: beside `runs`, unless that is above `top` and has no index."""
    if parent.resolve().name.lower() != RUNS or _indexes(parent):
        return parent
    above = parent.resolve().parent if parent == top else parent.parent
    return above if parent != top or _indexes(above) else parent


def check_indexes(folder: Path, runs: Sequence[Run]) -> Iterator[Outcome]:
    """An index is a mismatch if it lists an absent run or another CER. One that cannot be read is only noted."""
    by_id: dict[str, list[Run]] = {}
    for run in runs:
        by_id.setdefault(run_id(run.name), []).append(run)
    for path in _indexes(folder):
        try:
            listed = _listed(path)
        except InputError as error:
            yield Outcome(str(path), facts=[f"It was not checked. {error.problems[0]}"])
            continue
        outcome = Outcome(str(path), compared=any(run_id(name) in by_id for name, _ in listed))
        for name, entry in listed if outcome.compared else ():
            outcome.mismatches += _disagreement(name, entry, by_id.get(run_id(name), []))
        named = {run_id(name) for name, _ in listed}
        outcome.facts += [f"It does not list {found[0].name}." for key, found in by_id.items() if key not in named]
        if outcome.facts or outcome.mismatches:
            yield outcome


def run_id(name: str) -> str:
    """run_7, runs/run_7/ and 7 are one run."""
    return nfc(name).replace("\\", "/").rstrip("/").rpartition("/")[2].casefold().removeprefix(RUN_PREFIX)


def _disagreement(name: str, entry: RunSummary, runs: Sequence[Run]) -> list[str]:
    if not runs:
        return [f"It lists {name}, which is not here."]
    meant = [run for run in runs if names_agree(run.model, entry.model)] or runs
    stated = [run.summary.cer for run in meant if run.summary and run.summary.cer is not None]
    if entry.cer is None or not stated or any(agree(entry.cer, cer) for cer in stated):
        return []
    return [f"It gives {name} a cer of {shown(entry.cer)}, and the run says {shown(stated[0])}."]


def _entry(run: Run, labels: Sequence[str]) -> _IndexEntry:
    summary = run.summary or RunSummary()
    count = None if summary.n is None else round(summary.n)
    figures = (count, summary.cer, summary.wer, summary.rtf)
    ledger = nfc(run.ledger.name) if run.ledger else None
    return _IndexEntry(run.name, run.model, run.dataset, *figures, ledger, ", ".join(labels))


def _indexes(folder: Path) -> list[Path]:
    return list(filter(None, (file_in(folder, name) for name in (INDEX_JSON, INDEX_CSV))))


def _listed(path: Path) -> list[tuple[str, RunSummary]]:
    if path.suffix.lower() == ".csv":
        table = read_table(path, {"run": RUN_COLUMN[1:]}, ["run"]).map(restore)
        entries: Any = table.to_dict("records")
    else:
        entries = parse_json(read_text(path), path)
        entries = entries.get("runs") if isinstance(entries, dict) else entries
    if not isinstance(entries, list):
        raise InputError(f"{path}: this is not a list of runs.")
    listed = []
    for entry in entries:
        fields = {loose(key): value for key, value in entry.items()} if isinstance(entry, dict) else {"run": entry}
        name = next((fields[key] for key in map(loose, RUN_COLUMN) if key in fields), "")
        listed.append((str(name), summary_of(fields, str(path))))
    return listed
