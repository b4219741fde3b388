"""The ASR section's answers, in plain words."""

from collections.abc import Mapping, Sequence
from typing import Any

from evaluation.analysis.consensus import FEWEST_HEARINGS
from kolisten.report.figures import counted, figure

Row = Mapping[str, Any]

_VERDICTS = {
    "asr_stricter": "is stricter than people",
    "asr_more_lenient": "is more lenient than people",
    "undecided": "cannot be told from people",
}


def asr_findings(groups: Sequence[Row]) -> list[dict[str, Any]]:
    """For each recogniser and system: the verdict, whether variants correct enough, and whose the errors are."""
    rows = {(row["recogniser"], row["system"], row["group"]): row for row in groups if row["part"] == "all"}
    return [
        {
            "recogniser": recogniser,
            "system": system,
            "verdict": _verdict(row),
            "correction": _correction(rows.get((recogniser, system, "numeric"))),
            "errors": _whose_errors(row),
            "runaways": _runaways(row),
        }
        for (recogniser, system, group), row in rows.items()
        if group == "all"
    ]


def _verdict(row: Row) -> str:
    if row["gap_low"] is None:
        return (
            f"ASR CER is {stated(row, 'cer')}. There is no verdict yet: it needs several clips that "
            f"{FEWEST_HEARINGS} listeners each have typed, and there are {row['consensus_clips']:,}."
        )
    asr, people = (figure(row, key, "percent").value for key in ("cer_on_consensus", "consensus_cer"))
    return (
        f"The recogniser {_VERDICTS[row['verdict']]}: CER {asr} against their consensus of {people} on "
        f"{counted(row['consensus_clips'], 'clip')}, a gap of {stated(row, 'gap', 'points')}."
    )


def _correction(numeric: Row | None) -> str | None:
    if numeric is None:
        return None
    raw, variants, spoken = (figure(numeric, key, "percent").value for key in ("cer_raw", "cer_variants", "cer"))
    text = f"With numbers, CER is {raw} raw, {variants} with listed variants and {spoken} by spoken form."
    if numeric["gap_variants_low"] is None:
        return text
    return f"{text} With variants, the gap to people is {stated(numeric, 'gap_variants', 'points')}: {_cause(numeric)}."


def _cause(row: Row) -> str:
    """A gap is the correction's fault only as far as spelling accounts for it."""
    if row["verdict_variants"] == "undecided":
        return "the votes cannot say that the correction is too much or too little"
    if row["verdict_variants"] == "asr_more_lenient":
        if row["verdict_raw"] == "asr_more_lenient":
            return "the recogniser is too lenient even before the correction"
        return "the correction is too much"
    unlisted = row["gap_variants"] - row["gap"]
    points = f"spellings that are not listed account for {100 * unlisted:z.1f} points"
    if 2 * unlisted >= row["gap_variants"]:
        return f"the correction is too little, as {points}"
    return f"more variants would not close it, as {points}"


def _runaways(row: Row) -> str | None:
    if not row["runaways"] or row["cer_without_runaways"] is None:
        return None
    return (
        f"In {counted(row['runaways'], 'clip')} it makes more errors than the sentence has syllables, as when it "
        f"repeats itself. On the rest, its CER is {stated(row, 'cer_without_runaways')}."
    )


def _whose_errors(row: Row) -> str | None:
    if not row["slips"]:
        return None
    return (
        f"Of its errors, {stated(row, 'shared')} are the voice's: most listeners also err at {row['shared_slips']:,} "
        f"of the {counted(row['slips'], 'place')}."
    )


def stated(row: Row, key: str, kind: str = "percent") -> str:
    """A figure with its interval, for the middle of a sentence."""
    shown = figure(row, key, kind)
    return shown.value + (" points" if kind == "points" else "") + (f" ({shown.interval})" if shown.interval else "")
