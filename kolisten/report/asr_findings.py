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
_CORRECTIONS = {
    "asr_stricter": "Against people, that correction is too little",
    "asr_more_lenient": "Against people, that correction is too much",
    "undecided": "The votes cannot say that this correction is too much or too little",
}


def asr_findings(groups: Sequence[Row]) -> list[dict[str, Any]]:
    """For each recogniser and system: the verdict, whether variants correct enough, and whose the errors are."""
    rows = {(row["recogniser"], row["system"], row["group"]): row for row in groups if row["part"] == "all"}
    return [
        {
            "recogniser": recogniser,
            "system": system,
            "verdict": _verdict(row),
            "correction": _correction(
                rows.get((recogniser, system, "numeric")), rows.get((recogniser, system, "other"))
            ),
            "errors": _whose_errors(row),
        }
        for (recogniser, system, group), row in rows.items()
        if group == "all"
    ]


def _verdict(row: Row) -> str:
    if row["gap_low"] is None:
        return (
            f"ASR CER is {_shown(row, 'cer')}. There is no verdict yet: it needs several clips that "
            f"{FEWEST_HEARINGS} listeners each have typed, and there are {row['consensus_clips']:,}."
        )
    asr, people = (figure(row, key, "percent").value for key in ("cer_on_consensus", "consensus_cer"))
    return (
        f"The recogniser {_VERDICTS[row['verdict']]}: CER {asr} against their consensus of {people} on "
        f"{counted(row['consensus_clips'], 'clip')}, a gap of {_shown(row, 'gap', 'points')}."
    )


def _correction(numeric: Row | None, other: Row | None) -> str | None:
    if numeric is None:
        return None
    raw, variants, spoken = (figure(numeric, key, "percent").value for key in ("cer_raw", "cer_variants", "cer"))
    text = (
        f"On sentences with numbers, listed variants take CER from {raw} to {variants}; by spoken form it is {spoken}."
    )
    if numeric["gap_variants_low"] is None:
        return text
    verdict = numeric["verdict_variants"]
    text += f" {_CORRECTIONS[verdict]}: it leaves a gap of {_shown(numeric, 'gap_variants', 'points')}."
    if other and verdict == other["verdict_variants"] != "undecided":
        text += (
            f" Sentences without numbers have a gap of {_shown(other, 'gap_variants', 'points')} too, "
            "so spelling is not the only cause."
        )
    return text


def _whose_errors(row: Row) -> str | None:
    if not row["slips"]:
        return None
    return (
        f"Of the {counted(row['slips'], 'place')} where it errs in those clips, most listeners also err at "
        f"{row['shared_slips']:,}, so {_shown(row, 'shared')} of its errors are the voice's."
    )


def _shown(row: Row, key: str, kind: str = "percent") -> str:
    shown = figure(row, key, kind)
    return shown.value + (" points" if kind == "points" else "") + (f" ({shown.interval})" if shown.interval else "")
