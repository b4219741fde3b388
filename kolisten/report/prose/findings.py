"""What was found, in the plain words of a report's first screen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from kolisten.evaluation.analysis.measures import is_score
from kolisten.report.facts.ranking import best_first, contenders, pairs_with, standings_of
from kolisten.report.facts.records import DesignFacts, Facts, Row
from kolisten.report.prose.numbers import kind_of, stated, written
from kolisten.report.prose.terms import MOST_NAMES, WORD_STATUSES, capitalised, listed, measure_name, test_name
from kolisten.report.prose.verdicts import beats, gap, margin, no_leader, outlook, verdict
from kolisten.report.translation import _, counted


@dataclass(frozen=True, slots=True)
class Finding:
    measure: str
    text: str
    detail: str = ""  # the gap between the first two systems


@dataclass(frozen=True, slots=True)
class Headline:
    """One of the first screen's three questions, with its answer."""

    question: str
    answer: str
    details: tuple[str, ...] = ()


def size(facts: Facts) -> str:
    counts, design = facts.counts, facts.design
    parts = [counted(counts.votes, "vote"), counted(counts.listeners, "listener")]
    if not counts.votes:
        return " · ".join(parts)
    test = capitalised(test_name(design))
    return " · ".join(
        filter(None, [test, *parts, counted(counts.systems, "system"), counted(counts.sentences, "sentence")])
    )


def findings(facts: Facts) -> list[Finding]:
    return [finding for measure in facts.design.measures if (finding := _finding(facts, measure))]


def better_voice(facts: Facts, found: list[Finding]) -> Headline | None:
    """The verdict on the first measure. An error rate joins it only to confirm it, to contradict it or to stand in."""
    if not found:
        return None
    first, *others = found
    sentences, standings = [first.text], standings_of(facts, first.measure)
    leader = contenders(facts, first.measure)[0]["system"]
    has_margin_clause = any(pair["alike"] for pair in facts.pairs)
    for finding in others:
        own = standings_of(facts, finding.measure)
        if is_score(finding.measure) or own.get(leader) == "worse" or (own and not standings):
            sentences.append(finding.text)
        elif own.get(leader) == standings.get(leader) == "best" and not (sentences[1:] or has_margin_clause):
            sentences = [_("{claim}, and is easier to understand.", claim=first.text.removesuffix("."))]
    return Headline(_("Which voice is better?"), " ".join(sentences))


def caption(finding: Finding, answers: Sequence[Headline]) -> str:
    """What goes with a measure's plot: its verdict, unless the first answer gave it, and the gap."""
    said = finding.text.removesuffix(".") in answers[0].answer
    return finding.detail if said else f"{finding.text} {finding.detail}".strip()


def failing_words(facts: Facts) -> Headline | None:
    if not (facts.counts.dictations or "fault_rate" in facts.design.measures):
        return None
    faulty: dict[str, list[str]] = {}
    for row in facts.words:
        if row["faulty"]:
            faulty.setdefault(row["system"], []).append(f"“{row['word']}”")
    each = [_("{words} in {system}", words=listed(words), system=system) for system, words in faulty.items()]
    if rest := each[MOST_NAMES:]:
        each = [*each[:MOST_NAMES], _("and {count} more", count=counted(len(rest), "system"))]
    answer = (
        _("Listeners agree that these fail: {words}.", words="; ".join(each))
        if each
        else _("No word has been shown to fail.")
    )
    withheld = _("The words of held-out and restricted sentences are not listed.") if facts.counts.withheld else ""
    return Headline(_("Which words fail?"), answer, tuple(filter(None, [_word_changes(facts), withheld])))


def _word_changes(facts: Facts) -> str:
    if not facts.input.new:
        return ""
    totals = Counter(row["status"] for row in facts.word_changes)
    each = [f"{_(name)} {totals[status]:,}" for status, name in WORD_STATUSES.items()]
    return _("From {old} to {new}: {changes}.", old=facts.input.old, new=facts.input.new, changes=", ".join(each))


def _finding(facts: Facts, measure: str) -> Finding | None:
    design, ranked = facts.design, contenders(facts, measure)
    if len(ranked) < 2:
        return Finding(measure, _alone(ranked[0], measure, design)) if ranked else None
    leader, *rivals = (system["system"] for system in ranked)
    compared = pairs_with(leader, facts, measure)
    against = {rival: compared[rival] for rival in rivals}
    if len(rivals) == 1:
        text = verdict(against[rivals[0]], design)
    elif facts.ranking and facts.ranking.groups[1:]:
        return Finding(measure, _("The pairs do not connect all systems, so there is no single ranking."))
    else:
        text = _standing(leader, against, measure, design, len(ranked) < len(best_first(facts, measure)))
    return Finding(measure, text, _detail(leader, rivals[0], against[rivals[0]], len(rivals) > 1))


def _alone(system: Row, measure: str, design: DesignFacts) -> str:
    value = stated(system, design.ranked_by[measure], kind_of(measure))
    return _(
        "{system} has a {measure} of {value}.", system=system["system"], measure=measure_name(measure), value=value
    )


def _standing(leader: str, against: dict[str, Row], measure: str, design: DesignFacts, among_voices: bool) -> str:
    if any(pair["better"] == rival for rival, pair in against.items()):
        return _("No system is the best: each one loses a comparison.")
    beaten = [rival for rival, pair in against.items() if pair["better"] == leader]
    alike = [rival for rival, pair in against.items() if pair["state"] == "alike"]
    level = [rival for rival in against if rival not in beaten and rival not in alike]
    if len(level) == len(against):
        return no_leader(measure, design)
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


def _detail(leader: str, rival: str, pair: Row, with_outlook: bool) -> str:
    if pair["p"] is None or pair["low"] is None or pair["state"] == "apart":
        return ""
    if pair.get("preference_low") is not None:
        text = _share(leader, rival, pair)
    elif pair["better"] == leader:
        text = _("{leader} leads {rival} by {gap}.", leader=leader, rival=rival, gap=gap(pair, leader, as_lead=True))
    else:
        text = _("The difference {a} − {b} is {gap}.", a=leader, b=rival, gap=gap(pair, leader, as_lead=False))
    # With one rival, the headline has said what is needed.
    waiting = with_outlook and pair["state"] in ("open", "disputed")
    return f"{text} {capitalised(outlook(pair))}." if waiting else text


def _share(leader: str, rival: str, pair: Row) -> str:
    ends = [pair[f"preference{end}"] for end in ("", "_low", "_high")]
    share, *interval = ends if pair["system_a"] == leader else [1 - end for end in ends]
    low, high = (written(end, "percent") for end in sorted(interval))
    return _(
        "Against {rival}, {leader} got {share} of the preference ({low} to {high}). No preference counts as half.",
        rival=rival, leader=leader, share=written(share, "percent"), low=low, high=high,
    )  # fmt: skip
