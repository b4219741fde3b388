"""The ASR section's answers, in plain words."""

from dataclasses import dataclass

from kolisten.evaluation.analysis.consensus import FEWEST_HEARINGS
from kolisten.evaluation.scoring.language import Language
from kolisten.report.facts import Row, Rows
from kolisten.report.figures import figure
from kolisten.report.translation import N_, _, counted

_VERDICTS = {
    "asr_stricter": N_("The recogniser is stricter than people"),
    "asr_more_lenient": N_("The recogniser is more lenient than people"),
    "undecided": N_("The votes cannot tell the recogniser from people"),
}


@dataclass(frozen=True, slots=True)
class Finding:
    recogniser: str
    system: str
    verdict: str
    correction: str | None  # whether the listed variants make up for the spelling of numbers
    errors: str | None  # how many of the recogniser's errors people make too
    runaways: str | None


def asr_findings(groups: Rows, language: Language, *, dictated: bool) -> list[Finding]:
    rows = {(row["recogniser"], row["system"], row["group"]): row for row in groups if row["part"] == "all"}
    return [
        Finding(
            recogniser,
            system,
            " ".join([*_words(row, language), _verdict(row, dictated)]),
            _correction(rows.get((recogniser, system, "numeric"))) if language.by_spoken_form else None,
            _whose_errors(row),
            _runaways(row),
        )
        for (recogniser, system, group), row in rows.items()
        if group == "all"
    ]


def stated(row: Row, key: str, kind: str = "percent") -> str:
    """A figure with its interval, for the middle of a sentence."""
    shown = figure(row, key, kind)
    value = _("{gap} points", gap=shown.value) if kind == "points" else shown.value
    return f"{value} ({shown.interval})" if shown.interval else value


def _words(row: Row, language: Language) -> list[str]:
    if language.leads_with != "wer":
        return []
    if row["human_wer"] is None:
        return [_("ASR WER is {rate}.", rate=stated(row, "wer"))]
    rates = {"asr": stated(row, "wer_on_heard"), "people": stated(row, "human_wer")}
    return [_("On the clips that people typed, ASR WER is {asr} and human WER is {people}.", **rates)]


def _verdict(row: Row, dictated: bool) -> str:
    if not dictated:
        return _("ASR CER is {rate}.", rate=stated(row, "cer"))
    if row["gap_low"] is None:
        return _(
            "ASR CER is {rate}. There is no verdict yet. It needs several clips that {listeners} listeners have each "
            "typed, and there are {count}.",
            rate=stated(row, "cer"),
            listeners=FEWEST_HEARINGS,
            count=f"{row['consensus_clips']:,}",
        )
    return _(
        "{verdict}: on {clips} its CER is {asr} and that of their consensus is {people}, a gap of {gap}.",
        verdict=_(_VERDICTS[row["verdict"]]),
        clips=counted(row["consensus_clips"], "clip"),
        asr=_percent(row, "cer_on_consensus"),
        people=_percent(row, "consensus_cer"),
        gap=stated(row, "gap", "points"),
    )


def _correction(numeric: Row | None) -> str | None:
    if numeric is None:
        return None
    rates = {key: _percent(numeric, key) for key in ("cer_raw", "cer_variants", "cer")}
    text = _(
        "With numbers, CER is {cer_raw} raw, {cer_variants} with listed variants and {cer} by spoken form.", **rates
    )
    if numeric["gap_variants_low"] is None:
        return text
    gap = _("With variants, the gap to people is {gap}.", gap=stated(numeric, "gap_variants", "points"))
    return f"{text} {gap} {_cause(numeric)}"


def _cause(row: Row) -> str:
    """If ASR's CER is 10 points above people's and unlisted spellings explain 5 or more, variants are lacking."""
    if row["verdict_variants"] == "undecided":
        return _("The votes cannot say whether allowing the variants corrects too much or too little.")
    if row["verdict_variants"] == "asr_more_lenient":
        if row["verdict_raw"] == "asr_more_lenient":
            return _("The recogniser is more lenient than people even before the variants are allowed.")
        return _("Allowing the variants corrects too much: it hides errors that people hear.")
    unlisted = row["gap_variants"] - row["gap"]
    points = f"{100 * unlisted:z.1f}"
    if 2 * unlisted >= row["gap_variants"]:
        return _("The variants correct too little: spellings that are not listed explain {gap} points.", gap=points)
    return _("More variants would not close it: spellings that are not listed explain only {gap} points.", gap=points)


def _runaways(row: Row) -> str | None:
    if not row["runaways"] or row["cer_without_runaways"] is None:
        return None
    return _(
        "In {clips} the recogniser makes more errors than the sentence has characters, as it does when it repeats "
        "itself. On the other clips its CER is {rate}.",
        clips=counted(row["runaways"], "clip"),
        rate=stated(row, "cer_without_runaways"),
    )


def _whose_errors(row: Row) -> str | None:
    if not row["slips"]:
        return None
    return _(
        "The recogniser errs at {places}, and most listeners err at {shared} of them too. So {share} of its errors "
        "come from the voice.",
        places=counted(row["slips"], "place"),
        shared=f"{row['shared_slips']:,}",
        share=stated(row, "shared"),
    )


def _percent(row: Row, key: str) -> str:
    return figure(row, key, "percent").value
