"""The report's lists and minor measures, as CSV files that a spreadsheet opens."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

from kolisten.evaluation.files.spreadsheet import write_csv
from kolisten.report.build import Report
from kolisten.report.facts.records import Rows

_ALWAYS = {"words.csv": ("system", "word", "heard", "wrong", "faulty")}  # written even without a row


def csv_files(report: Report) -> dict[str, str]:
    facts, asr = report.facts, report.asr_facts
    tables: dict[str, Rows] = {
        "systems.csv": facts.systems,
        "pairs.csv": report.parts["pairs"],
        "breakdowns.csv": [{"by": by, **row} for by, rows in facts.breakdowns.items() for row in rows],
        "words.csv": facts.words,
        "word_changes.csv": facts.word_changes,
        "worst_clips.csv": facts.worst_clips,
        "shared_errors.csv": facts.shared_errors,
        "asr.csv": asr.asr_details.groups,
        "asr_clips.csv": asr.asr_details.clips,
        "predictors.csv": asr.predictors["agreement"],
    }
    return {name: csv_text(rows, _ALWAYS.get(name, ())) for name, rows in tables.items() if rows or name in _ALWAYS}


def csv_text(rows: Rows, always: Sequence[str] = ()) -> str:
    """Other columns are left out where they are empty. Excel reads UTF-8 only after a byte order mark."""
    filled = {name for row in rows for name, value in row.items() if value is not None}
    names = list(dict.fromkeys([*always, *(name for row in rows for name in row if name in filled)]))
    text = io.StringIO()
    write_csv(text, [names, *([_cell(row.get(name)) for name in names] for row in rows)])
    return "\N{BYTE ORDER MARK}" + text.getvalue()


def _cell(value: Any) -> Any:
    return " | ".join(map(_item, value)) if isinstance(value, list) else value


def _item(item: Any) -> str:
    """A list's item is a text, or something that was answered and how often, as in 보함 (3)."""
    if isinstance(item, Mapping):
        parts = [part for name, part in item.items() if name not in ("cer", "marks")]
        item = ["→".join(map(str, parts[:-1])), parts[-1]]
    return f"{'∅' if item[0] == '' else item[0]} ({item[1]})" if isinstance(item, list) else str(item)
