"""The report.json and report.md of `kolisten compare`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from kolisten.evaluation.analysis.confusions import confusions
from kolisten.evaluation.analysis.scored import score_rows, with_details
from kolisten.evaluation.audit.comparison import ALL, entity_scores, keyword_scores, paired_differences, system_figures
from kolisten.evaluation.audit.pairing import PairedTranscripts
from kolisten.evaluation.scoring.language import Language
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.scoring.leaderboard import reference_cell, reference_hash
from kolisten.evaluation.scoring.marks import Entity
from kolisten.evaluation.tracking import Track
from kolisten.output import json_text, printable, write_files
from kolisten.report.facts.records import Row, Rows
from kolisten.report.plain import plain
from kolisten.report.prose.numbers import estimate
from kolisten.report.templating import render_page

FORMAT = 1
WORST_SENTENCES = 5  # of each system, in report.md

_COUNTS = ["errors", "length", "raw_errors", "variant_errors", "raw_length", "word_errors", "word_length"]


@dataclass(frozen=True, kw_only=True)
class TranscriptComparison:
    """The fields are the keys of report.json."""

    format: int = FORMAT
    kind: str = "comparison"
    language: str
    scorers: list[str]
    texts: bool
    counts: dict[str, int]
    systems: Rows
    pairs: Rows
    entities: Rows
    keywords: Rows
    confusions: Rows
    sentences: Rows


def build_comparison(
    paired: PairedTranscripts, keywords: Sequence[Entity], with_texts: bool, track: Track
) -> TranscriptComparison:
    rows, language = with_details(score_rows(paired.votes, track)), paired.language
    systems = system_figures(rows, language.leads_with)
    return TranscriptComparison(
        language=language.code,
        scorers=[scorer_for(readings, language.code).signature for readings in sorted(set(rows["readings"]))],
        texts=with_texts,
        counts={"systems": len(systems), "sentences": rows["sentence"].nunique(), "skipped": paired.skipped},
        systems=plain(systems.assign(missing=pd.Series(paired.missing))),
        pairs=plain(paired_differences(rows)),
        entities=plain(_named(entity_scores(rows), "label")),
        keywords=plain(_keywords(rows, keywords, with_texts)),
        confusions=plain(confusions(rows)),
        sentences=plain(_sentences(rows, with_texts)),
    )


def write_comparison(comparison: TranscriptComparison, language: Language, out: Path) -> None:
    context = {
        **vars(comparison),
        "language": language,
        "names": _rates(language),
        "worst": _worst(comparison.sentences),
    }
    write_files(out, {"report.json": json_text(vars(comparison)), "report.md": render_page("comparison.md", **context)})


def summarise_comparison(comparison: TranscriptComparison, language: Language) -> str:
    """For a terminal."""
    titles = _rates(language)
    first, *others = (key for key in titles if key != "cer_variants")
    lines = [
        "  ".join([f"{titles[first]:>7}", f"{'95% interval':<16}", *(f"{titles[key]:>7}" for key in others), "System"])
    ]
    for row in comparison.systems:
        lead, *rest = (estimate(row, key, "percent") for key in (first, *others))
        lines.append(
            "  ".join([f"{lead.value:>7}", f"{lead.interval:<16}", *(f"{r.value:>7}" for r in rest), row["system"]])
        )
    return printable(lines)


def _rates(language: Language) -> dict[str, str]:
    """The titles of the rates that the language has, with its leading one first."""
    titles = {"cer": "CER", "cer_raw": "Raw CER", "cer_variants": "Raw CER with variants", "wer": "WER"}
    return {key: titles[key] for key in (language.leads_with, *titles) if key != "wer" or language.has_words}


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


def _worst(sentences: Rows) -> Rows:
    by_system: dict[str, list[Row]] = {}
    for row in sorted((row for row in sentences if row["errors"]), key=lambda row: (row["system"], -row["cer"])):
        by_system.setdefault(row["system"], []).append(row)
    return [row for rows in by_system.values() for row in rows[:WORST_SENTENCES]]
