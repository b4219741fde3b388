"""Words the results of `probe` and `transcribe` for a terminal."""

from collections.abc import Iterable, Iterator

import pandas as pd

from kolisten.evaluation.analysis.consensus import FEWEST_HEARINGS
from kolisten.evaluation.asr.probes.disagreement import Disagreement
from kolisten.evaluation.asr.probes.results import Probes
from kolisten.evaluation.asr.probes.silenced import SilencedNumbers
from kolisten.evaluation.asr.probes.spelling import SpellingSwitch
from kolisten.evaluation.scoring.language import Language
from kolisten.output import printable
from kolisten.report.facts.records import Row, Rows
from kolisten.report.plain import plain
from kolisten.report.prose.numbers import estimate, stated
from kolisten.report.translation import counted

_LISTED_CLIPS = 10
_PARTS = {"all": "", "public": ", public", "held_out": ", held out"}
_SPELLINGS = {"digits": "digits", "hangul": "Hangul", "words": "words"}
_PANELS = {"listeners": "listeners", "recognisers": "the other recognisers"}
_RANGES = "Ranges are 95% intervals."
_SWITCH = "Spelling switch: does the transcript spell a number as the reference does?"


def describe_probes(probes: Probes) -> str:
    lines = [_RANGES]
    if probes.simulated:
        lines.append("Some votes are simulated. What is said of listeners below says nothing about people.")
    for name, clips in probes.recognisers.items():
        if clips < probes.clips:
            lines.append(f"{name} has a current transcript of only {clips:,} of the {probes.clips:,} clips.")
    doubt = "Reference disagreement: how often is the reference given where others agree on something else?"
    lines += _section(doubt, _disagreement(probes.disagreement))
    lines += _section(
        "Silenced numbers: how often is a number written although it was silenced?", _silenced(probes.silenced)
    )
    lines += _section(_SWITCH, _spelling(probes.spelling))
    lines += _section(
        "Held-out sentences: is CER higher on them than on the public ones?", _held_out(plain(probes.held_out))
    )
    return printable(lines)


def describe_spelling(spelling: SpellingSwitch) -> str:
    return printable([_RANGES, *_section(_SWITCH, _spelling(spelling))])


def describe_rates(rates: pd.DataFrame, language: Language) -> str:
    lines = []
    for row in (row for row in plain(rates) if row["group"] == "all"):
        wer = f"WER {_shown(row, 'wer')}, " if language.leads_with == "wer" else ""
        lines.append(
            f"{row['system']}{_PARTS[row['part']]}: {wer}CER {_shown(row, 'cer')} "
            f"{'by spoken form' if language.by_spoken_form else 'as written'}, "
            f"{estimate(row, 'cer_raw', 'percent').value} raw, on {counted(row['clips'], 'clip')}."
        )
    return printable(lines)


def _section(title: str, lines: Iterable[str]) -> list[str]:
    return ["", title, *(f"  {line}" for line in lines)]


def _disagreement(found: Disagreement) -> Iterator[str]:
    needs = {
        "listeners": f"Against listeners: not run. It needs --votes with {FEWEST_HEARINGS} dictations of a clip.",
        "recognisers": "Against the other recognisers: not run. It needs three recognisers.",
    }
    for panel, clips in found.panels.items():
        rates = [row for row in plain(found.rates) if row["panel"] == panel]
        if not clips:
            yield needs[panel]
        elif not rates:
            yield f"In {counted(clips, 'clip')}, {_PANELS[panel]} never agree on anything but the reference."
        for row in rates:
            yield f"{_who(row)}, against {_PANELS[panel]}: {_rate(row, 'place')}"
    if found.clips:
        yield "Listen to these clips. The reference may be wrong:"
    for clip in found.clips[:_LISTED_CLIPS]:
        kept = f"; the reference is given by {', '.join(clip.kept_by)}" if clip.kept_by else ""
        yield f"  {clip.system}/{clip.sentence} ({clip.panel} agree{kept})"
        if clip.reference:
            yield f"    reference: {clip.reference}"
            yield f"    agreed:    {clip.agreed}"
    if more := found.clips[_LISTED_CLIPS:]:
        yield f"  probe.json lists {len(more):,} more."


def _silenced(found: SilencedNumbers) -> Iterator[str]:
    unlocated = len(found.unlocated)
    if not found.copies + unlocated:
        yield "Not run: the study has no sentences with numbers, other than withheld ones."
        return
    yield f"Copied: {counted(found.copies, 'clip')}. Left out, as the number could not be located: {unlocated:,}."
    if not found.copies:
        yield "Locating needs a right transcript of the number with word timestamps, which imports do not have."
    for row in plain(found.rates):
        intact = "" if row["intact"] is None else f"; before silencing, {_shown(row, 'intact')}"
        yield f"{_who(row)}: {_rate(row, 'clip')}{intact}"
    for row in plain(found.listeners):
        yield f"Listeners, the control{_PARTS[row['part']]}: {_rate(row, 'answer')}"
    if found.untranscribed:
        yield f"These have not transcribed every copy: {', '.join(found.untranscribed)}."


def _spelling(found: SpellingSwitch) -> Iterator[str]:
    used = [spelling for spelling, numbers in found.references.items() if numbers]
    if not found.references:
        yield "Not run: this language is compared as written, so two spellings of a number cannot be matched."
    elif not used:
        yield "Not run: no number was found in the references."
    elif len(used) == 1:
        yield (
            f"The references use only one spelling ({_SPELLINGS[used[0]]}, in "
            f"{counted(found.references[used[0]], 'number')}), so there is no switch to measure."
        )
    elif found.switches.empty:
        yield "There is no switch to measure: no recogniser heard numbers of both spellings rightly."
    else:
        yield "A switch is 0% for a fixed habit, about 50% for chance, and near 100% for knowing the references."
    for row in plain(found.switches):
        yield f"{_who(row)}: switch {_shown(row, 'rate')}"
    for row in plain(found.spellings):
        yield f"{_who(row)}, follows a reference in {_SPELLINGS[row['spelling']]}: {_rate(row, 'number')}"


def _held_out(gaps: Rows) -> Iterator[str]:
    if not gaps:
        yield 'Not run: it needs transcripts of public sentences and of some that are marked "held_out".'
    for row in gaps:
        who, noun = (row["recogniser"], "clip") if row["recogniser"] else ("Listeners, the control", "answer")
        yield (
            f"{who}: public {_shown(row, 'public')} on {counted(row['public_count'], noun)}, "
            f"held out {_shown(row, 'held_out')} on {row['held_out_count']:,}; gap {_shown(row, 'gap', 'points')}"
        )


def _who(row: Row) -> str:
    return f"{row['recogniser']}{_PARTS[row['part']]}"


def _rate(row: Row, noun: str) -> str:
    return f"{row['count']:,} of {counted(row['of'], noun)}, {_shown(row, 'rate')}"


def _shown(row: Row, key: str, kind: str = "percent") -> str:
    return stated(row, key, kind) + (" (too few for an interval)" if row[f"{key}_low"] is None else "")
