"""What a report says of recognisers: one overall answer, and a few sentences on each recogniser and system."""

from kolisten.report.facts.asr import AsrDetails, AsrFacts, AsrFinding, Overall
from kolisten.report.facts.records import Row
from kolisten.report.prose.findings import Headline
from kolisten.report.prose.numbers import stated, written
from kolisten.report.translation import N_, _, counted

_AGREEMENT = {
    "same": N_("Yes: wherever people tell two systems apart, {name} puts them in the same order"),
    "opposite": N_("No: {name} does not order the systems as people do"),
    "partly": N_("Partly: of the {pairs} that people tell apart, {name} orders {agreed} as they do"),
    "unsettled": N_("Cannot tell yet, as people have not told apart any two systems that {name} has scored"),
}
_ONLY_SPOKEN = N_("Only by spoken form: {name}'s CER as written does not order the systems as people do")
_ONLY_WRITTEN = N_("Only by its spelling: by spoken form, {name} does not order the systems as people do")
_STRICTNESS = {
    "asr_stricter": N_("The recogniser is stricter than people, by {gap}."),
    "asr_more_lenient": N_("The recogniser is more lenient than people, by {gap}."),
    "undecided": N_("The votes cannot tell the recogniser from people."),
}


def asr_headline(facts: AsrFacts) -> Headline | None:
    if not (overall := facts.asr_overall):
        return None
    message = _AGREEMENT[overall.agreement]
    if (overall.agreement == "same") != (overall.agreement_as_written == "same"):
        message = _ONLY_SPOKEN if overall.agreement == "same" else _ONLY_WRITTEN
    agreed, pairs = sum(pair["agrees"] for pair in overall.pairs), counted(len(overall.pairs), "pair")
    order = _(message, name=overall.name, agreed=agreed, pairs=pairs)
    return Headline(_("Does ASR agree with people?"), _with_split(order, overall))


def asr_findings(details: AsrDetails) -> list[AsrFinding]:
    rows = {(row["recogniser"], row["system"], row["group"]): row for row in details.groups if row["part"] == "all"}
    return [
        AsrFinding(
            recogniser=recogniser,
            system=system,
            verdict=_(_STRICTNESS[row["verdict"]], gap=stated(row, "gap", "points")),
            correction=_correction(rows.get((recogniser, system, "numeric"))) if details.by_spoken_form else None,
            errors=_("People share {share} of its errors.", share=stated(row, "shared")) if row["slips"] else None,
            runaways=_("It runs away in {clips}.", clips=counted(row["runaways"], "clip")) if row["runaways"] else None,
        )
        for (recogniser, system, group), row in rows.items()
        if group == "all"
    ]


def _with_split(order: str, overall: Overall) -> str:
    if not (total := overall.total):
        return f"{order}."
    rate = written(total["cer_raw"], "percent")
    parts = {key: written(total[key], "percent").removesuffix("%") for key in ("spelling", "recogniser", "voice")}
    if total["voice"] is None:
        return _("{order}; of its CER of {rate}, {spelling} points are spelling.", order=order, rate=rate, **parts)
    return _(
        "{order}; of its CER of {rate}, {spelling} points are spelling, {recogniser} the recogniser "
        "and {voice} the voice.",
        order=order, rate=rate, **parts,
    )  # fmt: skip


def _correction(numeric: Row | None) -> str | None:
    """Whether the listed variants make up for the spelling of numbers. They lack if that explains half of the gap."""
    if numeric is None or numeric["verdict_variants"] == "undecided":
        return None
    if numeric["verdict_variants"] == "asr_more_lenient":
        hides = numeric["verdict_raw"] != "asr_more_lenient"
        return _("Allowing the variants corrects too much: it hides errors that people hear.") if hides else None
    if 2 * (numeric["gap_variants"] - numeric["gap"]) >= numeric["gap_variants"]:
        return _("The variants correct too little: it spells numbers in ways that are not listed.")
    return _("More variants would not close the gap on numbers.")
