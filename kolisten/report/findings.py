"""What was found, in the plain words of a report's first screen."""

from collections import Counter
from dataclasses import dataclass

from kolisten.report.facts import DesignFacts, Row, Rows
from kolisten.report.figures import figure, kind_of, written
from kolisten.report.layout import best_first
from kolisten.report.terms import MOST_NAMES, capitalised, listed, measure_name
from kolisten.report.translation import _, counted
from kolisten.report.verdicts import beats, gap, margin, outlook, verdict


@dataclass(frozen=True, slots=True)
class Finding:
    measure: str
    text: str
    detail: str = ""  # the gap between the first two systems


def findings(design: DesignFacts, systems: Rows, pairs: Rows) -> list[Finding]:
    found = (_finding(design, systems, pairs, measure) for measure in design.measures)
    return [finding for finding in found if finding]


def contenders(systems: Rows, pairs: Rows, measure: str) -> list[Row]:
    """The systems that compete, the best first. Human recordings and anchors compete only with a lone voice.

    A pair may be compared on part of the votes, so a system that lost a comparison yields to one that lost none.
    """
    measured = best_first(systems, measure)
    voices = [system for system in measured if not system["anchor"]]
    competing = voices if len(voices) > 1 else measured
    names = {system["system"] for system in competing}
    losses = Counter(
        pair["system_b"] if pair["better"] == pair["system_a"] else pair["system_a"]
        for pair in pairs
        if pair["measure"] == measure and pair["better"] in names
    )
    return sorted(competing, key=lambda system: losses[system["system"]] > 0)


def pairs_with(leader: str, pairs: Rows, measure: str) -> dict[str, Row]:
    """The leader's comparisons, by the other system."""
    return {
        pair["system_b"] if pair["system_a"] == leader else pair["system_a"]: pair
        for pair in pairs
        if pair["measure"] == measure and leader in (pair["system_a"], pair["system_b"])
    }


def _finding(design: DesignFacts, systems: Rows, pairs: Rows, measure: str) -> Finding | None:
    ranked = contenders(systems, pairs, measure)
    if len(ranked) < 2:
        return Finding(measure, _alone(ranked[0], measure)) if ranked else None
    leader, *rivals = (system["system"] for system in ranked)
    compared = pairs_with(leader, pairs, measure)
    against = {rival: compared[rival] for rival in rivals}
    if len(rivals) == 1:
        text = verdict(against[rivals[0]], design)
    elif design.compares and any(pair["state"] == "apart" for pair in against.values()):
        return Finding(measure, _("The pairs do not connect all systems, so there is no single ranking."))
    else:
        text = _standing(leader, against, measure, design, len(ranked) < len(best_first(systems, measure)))
    return Finding(measure, text, _detail(leader, rivals[0], against[rivals[0]], design, len(rivals) > 1))


def _alone(system: Row, measure: str) -> str:
    value, name = figure(system, measure, kind_of(measure)), measure_name(measure)
    interval = _("(95% interval {interval})", interval=value.interval) if value.interval else ""
    shown = f"{value.value} {interval}".strip()
    return _("{system} has a {measure} of {value}.", system=system["system"], measure=name, value=shown)


def _standing(leader: str, against: dict[str, Row], measure: str, design: DesignFacts, among_voices: bool) -> str:
    if any(pair["better"] == rival for rival, pair in against.items()):
        return _("No system is the best: each one loses a comparison.")
    beaten = [rival for rival, pair in against.items() if pair["better"] == leader]
    alike = [rival for rival, pair in against.items() if pair["state"] == "alike"]
    level = [rival for rival in against if rival not in beaten and rival not in alike]
    if len(level) == len(against):
        return _("Cannot tell yet which system has the best {measure}.", measure=measure_name(measure, design))
    if len(beaten) == len(against):
        outdone = _("every other synthetic voice") if among_voices else _("every other system")
    elif len(beaten) > MOST_NAMES:
        outdone = _("{count} of the {others}", count=len(beaten), others=counted(len(against), "other system"))
    else:
        outdone = listed(beaten)
    claim = beats(leader, outdone, measure, design)
    if alike:
        likeness = {"others": listed(alike), "margin": margin(measure, design)}
        if beaten:
            claim = _("{claim}, and is within the margin of {margin} of {others}", claim=claim, **likeness)
        else:
            claim = _("{leader} is within the margin of {margin} of {others}", leader=leader, **likeness)
    return (
        _("{claim}, but cannot yet be told from {others}.", claim=claim, others=listed(level)) if level else f"{claim}."
    )


def _detail(leader: str, rival: str, pair: Row, design: DesignFacts, with_outlook: bool) -> str:
    if pair["p"] is None or pair["low"] is None:
        return ""
    if pair.get("preference_low") is not None:
        text = _share(leader, rival, pair)
    elif pair["better"] == leader:
        text = _("{leader} leads {rival} by {gap}.", leader=leader, rival=rival, gap=gap(pair, leader, as_lead=True))
    else:
        text = _("The difference {a} − {b} is {gap}.", a=leader, b=rival, gap=gap(pair, leader, as_lead=False))
    # With one rival, the headline has said what is needed.
    return f"{text} {capitalised(outlook(pair, design))}." if with_outlook and pair["state"] == "open" else text


def _share(leader: str, rival: str, pair: Row) -> str:
    ends = [pair[f"preference{end}"] for end in ("", "_low", "_high")]
    share, *interval = ends if pair["system_a"] == leader else [1 - end for end in ends]
    low, high = (written(end, "percent") for end in sorted(interval))
    return _(
        "Against {rival}, {leader} got {share} of the preference ({low} to {high}). No preference counts as half.",
        rival=rival, leader=leader, share=written(share, "percent"), low=low, high=high,
    )  # fmt: skip
