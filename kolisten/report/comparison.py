"""The report.json and report.md of `kolisten compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from evaluation.analysis.confusions import confusions
from evaluation.analysis.scored import Progress, score_rows, with_details
from evaluation.audit.comparison import ALL, entity_scores, keyword_scores, paired_differences, system_figures
from evaluation.audit.pairing import Paired
from evaluation.scoring.languages import scorer_for
from evaluation.scoring.leaderboard import reference_cell, reference_hash
from evaluation.scoring.marks import Entity
from kolisten.output import json_text, printable, write_files
from kolisten.report.figures import figure
from kolisten.report.plain import plain
from kolisten.report.sections import MOST_CONFUSIONS
from kolisten.report.templating import render_page

FORMAT = 1
WORST_SENTENCES = 5  # of each system, in report.md

_COUNTS = ["errors", "length", "raw_errors", "variant_errors", "raw_length", "word_errors", "word_length"]


def build_comparison(
    paired: Paired, keywords: Sequence[Entity], with_texts: bool, progress: Progress | None = None
) -> dict[str, Any]:
    rows = with_details(score_rows(paired.votes, progress))
    systems, confused = system_figures(rows), confusions(rows)
    document = {
        "format": FORMAT,
        "kind": "comparison",
        "scorers": [scorer_for(readings).signature for readings in sorted(set(rows["readings"]))],
        "texts": with_texts,
        "counts": {"systems": len(systems), "sentences": rows["sentence"].nunique(), "skipped": paired.skipped},
        "systems": systems.assign(missing=pd.Series(paired.missing)),
        "pairs": paired_differences(rows),
        "entities": _named(entity_scores(rows), "label"),
        "keywords": _keywords(rows, keywords, with_texts),
        "confusions": confused.groupby([confused["system"], confused["part"] == "syllable"]).head(MOST_CONFUSIONS),
        "sentences": _sentences(rows, with_texts),
    }
    return dict(plain(document))


def write_comparison(document: dict[str, Any], out: Path) -> None:
    files = {
        "report.json": json_text(document),
        "report.md": render_page("comparison.md", **document, worst=_worst(document["sentences"])),
    }
    write_files(out, files)


def summarise_comparison(document: dict[str, Any]) -> str:
    """For a terminal."""
    lines = [f"{'CER':>7}  {'95% interval':<16}  {'Raw CER':>7}  {'WER':>7}  System"]
    for row in document["systems"]:
        cer, raw, wer = (figure(row, key, "percent") for key in ("cer", "cer_raw", "wer"))
        lines.append(f"{cer.value:>7}  {cer.interval:<16}  {raw.value:>7}  {wer.value:>7}  {row['system']}")
    return printable(lines)


def _named(scores: pd.DataFrame, column: str) -> pd.DataFrame:
    """The index as columns. The row that sums all labels has none."""
    if scores.empty:
        return scores
    table = scores.reset_index()
    return table.assign(label=table["label"].astype(object).where(table["label"] != ALL, None)).rename(
        columns={"label": column}
    )


def _keywords(rows: pd.DataFrame, keywords: Sequence[Entity], with_texts: bool) -> pd.DataFrame:
    table = _named(keyword_scores(rows, keywords), "keyword")
    if table.empty:
        return table
    numbers = {keyword.label: number for number, keyword in enumerate(keywords, 1)}
    table.insert(1, "number", table["keyword"].map(numbers).astype("Int64"))
    table.insert(2, "keyword_sha256", table["keyword"].map(reference_hash, na_action="ignore"))
    table = table.sort_values(["system", "number"], na_position="first", kind="stable")
    return table if with_texts else table.drop(columns="keyword")


def _sentences(rows: pd.DataFrame, with_texts: bool) -> pd.DataFrame:
    references = list(map(reference_cell, rows["reference"], rows["variants"]))
    table = rows[["system", "sentence"]].assign(
        ref_sha256=list(map(reference_hash, references)), hyp_sha256=rows["heard"].map(reference_hash)
    )
    if with_texts:
        table = table.assign(ref=references, hyp=rows["heard"])
    return table.join(rows[_COUNTS]).assign(cer=rows["errors"] / rows["length"])


def _worst(sentences: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    by_system: dict[str, list[dict[str, Any]]] = {}
    for row in sorted((row for row in sentences if row["errors"]), key=lambda row: (row["system"], -row["cer"])):
        by_system.setdefault(row["system"], []).append(row)
    return [row for rows in by_system.values() for row in rows[:WORST_SENTENCES]]
