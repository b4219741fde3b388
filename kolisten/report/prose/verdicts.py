"""The wording of every verdict: a comparison's, the gate's and the stopping rule's.

A gap that is not settled is never called a lead, and never called small.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from kolisten.evaluation.analysis.gate import GateResult, Loss
from kolisten.evaluation.analysis.measures import is_score
from kolisten.evaluation.analysis.results import Results
from kolisten.report.facts.records import DesignFacts, Row, Rows
from kolisten.report.prose.numbers import kind_of, number, p_value, written
from kolisten.report.prose.terms import listed, measure_name, quality_of, set_aside
from kolisten.report.translation import N_, _, counted


class _Phrases(NamedTuple):
    settled: str
    open_pair: str
    no_leader: str


_PHRASES = {
    "errors": _Phrases(
        N_("{a} is easier to understand than {b}"),
        N_("Cannot tell yet whether {a} or {b} is easier to understand: {outlook}."),
        N_("Cannot tell yet which system is the easiest to understand."),
    ),
    "faults": _Phrases(
        N_("{a} has fewer faulty clips than {b}"),
        N_("Cannot tell yet whether {a} or {b} has fewer faulty clips: {outlook}."),
        N_("Cannot tell yet which system has the fewest faulty clips."),
    ),
    "rating": _Phrases(
        N_("{a} is rated higher than {b}"),
        N_("Cannot tell yet whether {a} or {b} is rated higher: {outlook}."),
        N_("Cannot tell yet which system is rated highest."),
    ),
    "quality": _Phrases(
        N_("{a} is rated higher for {quality} than {b}"),
        N_("Cannot tell yet whether {a} or {b} is rated higher for {quality}: {outlook}."),
        N_("Cannot tell yet which system is rated highest for {quality}."),
    ),
    "preference": _Phrases(
        N_("{a} is preferred to {b}"),
        N_("Cannot tell yet whether {a} or {b} is preferred: {outlook}."),
        N_("Cannot tell yet which system is preferred."),
    ),
}
_SEQUENTIAL = N_("These verdicts use the sequential test, so they hold however often they are looked at.")
_LOOKS = {
    "one_look": N_(
        "These verdicts assume one look at the results. If you watched them come in and chose when to stop, "
        "use --watched."
    ),
    "declared_one_look": N_("These verdicts assume one look at the results, as was declared with --one-look."),
    "size_reached": N_("The study has reached the size that it declared, so these verdicts use the ordinary test."),
}
_WHY_SEQUENTIAL = {
    "unfinished": N_("If nobody saw a result before the study ended, --one-look gives the ordinary, narrower test."),
    "size_not_reached": N_("The study has not reached the size that it declared."),
    "stopped_early": N_("The study stopped early by its declared rule."),
    "reopened": N_("The study was reopened."),
}
_DECISIONS = {
    ("retire", "worse"): N_("After {listeners}, {system} was retired as worse than {against} in {measure}."),
    ("retire", "alike"): N_("After {listeners}, {system} was retired as within the margin of {against} in {measure}."),
    ("close", "best_found"): N_("After {listeners}, the study closed, having found {against} to be the best."),
    ("close", "tie"): N_("After {listeners}, the study closed, as its best systems were alike within the margin."),
    ("close", "settled"): N_("After {listeners}, the study closed, as every comparison was settled."),
    ("close", "size_reached"): N_("After {listeners}, the study closed at its declared size."),
}
_ACTIONS = {
    "retire": N_("After {listeners}, {system} was retired, as its comparisons were settled."),
    "close": N_("After {listeners}, the study closed."),
    "reopen": N_("The organiser reopened the study."),
}
_GATE = {
    "within": "Pass: {new} is within the margin of {old}",
    "worse": "Fail: {new} is worse than {old} by more than the margin",
    "undecided": "Undecided: cannot tell yet whether {new} is within the margin of {old}",
}


def beats(better: str, worse: str, measure: str, design: DesignFacts) -> str:
    """A clause. `worse` may name several systems."""
    return _(_phrases(measure, design).settled, a=better, b=worse, quality=quality_of(measure))


def no_leader(measure: str, design: DesignFacts) -> str:
    return _(_phrases(measure, design).no_leader, quality=quality_of(measure))


def verdict(pair: Row, design: DesignFacts) -> str:
    a, b, measure = pair["system_a"], pair["system_b"], pair["measure"]
    if pair["better"] is not None:
        claim = beats(pair["better"], b if pair["better"] == a else a, measure, design)
        if pair["alike"]:
            return _("{claim}, but by less than the margin of {margin}.", claim=claim, margin=margin(measure, design))
        return f"{claim}."
    if pair["state"] == "alike":
        size = margin(measure, design)
        return _("{a} and {b} are alike: they differ by less than the margin of {margin}.", a=a, b=b, margin=size)
    return _(_phrases(measure, design).open_pair, a=a, b=b, quality=quality_of(measure), outlook=outlook(pair))


def outlook(pair: Row) -> str:
    """What an open comparison is waiting for, as a clause."""
    by_sentences = pair["needs"] == "sentences"
    if pair["state"] == "apart":
        return _("too few listeners or sentences link them")
    if pair["state"] == "unheard":
        return _("too many of the clips are new or were skipped, and have hardly been heard")
    if pair["state"] == "disputed":
        return _("without a doubtful group of listeners, the others contradict it")
    if pair["state"] == "too_few":
        if by_sentences:
            return _("there are too few sentences for an interval")
        return _("there are too few listeners for an interval")
    if by_sentences:
        return _("more sentences are needed, as more listeners alone would not settle it")
    if pair["more_listeners"]:
        return _("about {listeners} should settle it", listeners=counted(pair["more_listeners"], "more listener"))
    return _("more listeners are needed, and the votes so far cannot say how many")


def gap(pair: Row, first: str, *, as_lead: bool) -> str:
    """The difference with its interval and p. A lead is positive; any other difference is `first` minus the other."""
    sign = (1 if pair["difference"] > 0 else -1) if as_lead else (1 if first == pair["system_a"] else -1)
    kind = kind_of(pair["measure"], difference=True)
    ends = (sign * pair["difference"], *sorted((sign * pair["low"], sign * pair["high"])))
    size, low, high = (written(end, kind).lstrip("+") for end in ends)
    size = _("{size} points", size=size) if kind == "points" else size
    return f"{size} ({_('{low} to {high}', low=low, high=high)}; {p_value(pair['p'])})"


def margin(measure: str, design: DesignFacts) -> str:
    size = design.margins[measure]
    return number(size) if is_score(measure) else _("{size} points", size=number(100 * size))


def looks_note(reason: str) -> str:
    """Which test the verdicts use, and why."""
    if reason in _LOOKS:
        return _(_LOOKS[reason])
    return " ".join(_(message) for message in (_SEQUENTIAL, _WHY_SEQUENTIAL.get(reason)) if message)


def decided(decisions: Rows) -> Iterator[str]:
    """What the stopping rule and the organiser did, in order."""
    tied: set[str] = set()
    for decision in decisions:
        action, reason, against = decision["action"], decision["reason"], decision["against"]
        if action == "reopen":
            tied.clear()
        elif reason == "alike":
            tied.add(against)
        elif reason == "best_found" and against in tied:
            reason = "tie"
        yield _(
            _DECISIONS.get((action, reason), _ACTIONS[action]),
            listeners=counted(decision["listeners"], "listener"),
            system=decision["system"],
            against=against,
            measure=measure_name(decision["measure"] or "score"),
        )


def gate_line(gate: GateResult, results: Results, new: str, old: str) -> str:
    counts, study = results.counts, results.selection.study
    simulated = f", {counts.simulated:,} of them SIMULATED" if counts.simulated else ""
    sequential = results.looks.sequential or any(loss.sequential for loss in gate.losses)
    aside = set_aside(results.selection.set_aside.items())
    sentences = [
        f"{_GATE[gate.outcome].format(new=new, old=old)}.",
        *map(_change, gate.losses),
        f"Study: {study}." if study else "The votes name no study.",
        f"Votes: {counts.votes:,}{simulated};",
        "the test holds however often you look." if sequential else "the test assumes one look.",
        f"Set aside: {listed(aside, most=None)}." if aside else "",
    ]
    return " ".join(filter(None, sentences))


def _change(loss: Loss) -> str:
    """The new system's figure less the old one's."""
    scored = is_score(loss.measure)
    name, factor, digits, unit = (loss.measure, -1, 2, "") if scored else (loss.measure, 100, 1, " points")
    name = name.upper() if name in ("cer", "wer") else name
    if loss.apart:
        return f"Too few listeners or sentences link them, so {name} cannot be compared."
    if loss.unheard:
        return f"Too many clips are new or were skipped, and have hardly been heard, so {name} cannot be compared yet."
    if math.isnan(loss.low):
        return f"Too few votes compare them for an interval on {name}."
    ends = (factor * loss.value, *sorted([factor * loss.low, factor * loss.high]))
    value, low, high = (f"{end:+z.{digits}f}" for end in ends)
    change = f"Change in {name}: {value}{unit} (95% interval {low} to {high}; limit {factor * loss.margin:+g})."
    return change + " Without a doubtful group of listeners, the others contradict it." * loss.disputed


def _phrases(measure: str, design: DesignFacts) -> _Phrases:
    if not is_score(measure):
        return _PHRASES["faults" if measure == "fault_rate" else "errors"]
    return _PHRASES["preference" if design.relative else "rating" if measure == "score" else "quality"]
