"""What a reader must know before believing a report's findings."""

from collections.abc import Iterator

from kolisten.evaluation.analysis.doubts import FEW_VOTES
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.stats.standard_errors import FEWEST_CLUSTERS
from kolisten.report.facts.ranking import against_estimates
from kolisten.report.facts.records import Facts
from kolisten.report.prose.numbers import number
from kolisten.report.prose.terms import condition_sentence, language_of, listed, separate_groups, set_aside, shown
from kolisten.report.translation import N_, _, counted

_MOST_ROWS = 3  # named for each score that is out of range
DOUBTS = {
    "hasty": N_("the {votes} sent before the audio could have been heard"),
    "flagged": N_("the {listeners} who were flagged"),
    "few_votes": N_("the {listeners} with fewer than {few} trials each"),
    "burst": N_("the {listeners} who arrived in one burst"),
    "network": N_("the {listeners} who shared a network address"),
}


def notices(facts: Facts) -> list[str]:
    """That of simulated votes is the first."""
    parts = (_size, _left_out, _assumptions, _comparability, _doubts)
    return [notice for part in parts for notice in part(facts)]


def doubted(cause: str, votes: int, listeners: int) -> str:
    """As in "the 9 listeners who arrived in one burst"."""
    return _(DOUBTS[cause], votes=counted(votes, "vote"), listeners=counted(listeners, "listener"), few=FEW_VOTES)


def _size(facts: Facts) -> Iterator[str]:
    counts = facts.counts
    if counts.simulated:
        totals = {"some": f"{counts.simulated:,}", "votes": f"{counts.votes:,}"}
        if counts.simulated == counts.votes:
            yield _("All {votes} votes are simulated. These figures say nothing about real voices.", **totals)
        else:
            yield _("{some} of the {votes} votes are simulated. These figures say nothing about real voices.", **totals)
    if not counts.votes:
        yield _("No votes count yet.") if counts.received or facts.set_aside else _("There are no votes yet.")
    elif thin := [row["system"] for row in facts.systems if min(row["listeners"], row["sentences"]) < FEWEST_CLUSTERS]:
        yield _("There are too few listeners or sentences for an interval on {systems}.", systems=listed(thin))
    voted = {row["system"] for row in facts.systems}
    if voted and (unheard := [row["system"] for row in facts.coverage.systems if row["system"] not in voted]):
        yield _("No vote counts yet for {systems}, which the verdicts therefore leave out.", systems=listed(unheard))


def _left_out(facts: Facts) -> Iterator[str]:
    if facts.set_aside:
        yield _("Set aside: {votes}.", votes="; ".join(set_aside(facts.set_aside.items())))
    if facts.input.where:
        yield _(
            "Only votes with {conditions} are reported. Left out: {votes}.",
            conditions=listed(facts.input.where, most=None), votes=counted(facts.input.filtered_out, "vote"),
        )  # fmt: skip
    if strays := facts.design.strays:
        each = [_("{value} (row {rows})", value=number(stray.value), rows=_first(stray.rows)) for stray in strays]
        scores = counted(sum(len(stray.rows) for stray in strays), "score")
        yield _("Left out as outside the scale: {scores}, namely {strays}.", scores=scores, strays=some_of(each))


def _assumptions(facts: Facts) -> Iterator[str]:
    design = facts.design
    if design.scale_source == "assumed" and facts.counts.scores and not design.is_choice:
        ends = {"low": number(design.scale_low), "high": number(design.scale_high)}
        yield _("The scale was assumed to run from {low} to {high}. If it does not, declare it with --scale.", **ends)
    if condition := condition_sentence(design):
        yield condition
    if design.language_doubted:
        yield _(
            "The texts were scored as {language}, but most of them seem to be in another language. "
            "Declare theirs with --language.",
            language=shown(language_of(design).name),
        )
    if facts.screening.status == "no_reference":
        yield _("No listener was screened, as the hidden reference was not found. Name it with --hidden-reference.")
    if corrected := facts.counts.corrected:
        yield _("Scored again, against a text that was corrected later: {votes}.", votes=counted(corrected, "vote"))


def _comparability(facts: Facts) -> Iterator[str]:
    if replaced := facts.counts.on_replaced:
        yield _("Counted, as was asked: {votes} on recordings that were replaced.", votes=counted(replaced, "vote"))
    if any(pair["state"] == "unheard" for pair in facts.pairs):
        yield _("Some new or skipped clips have hardly been heard, so their systems are not compared yet.")
    if any(pair["state"] == "apart" for pair in facts.pairs) and not facts.ranking:
        yield _("Too few listeners or sentences link some of the systems, so those are not compared.")
    if any(not pair["linked"] and pair["state"] != "apart" for pair in facts.pairs):
        yield _("No chain of listeners links some of the systems, so those are compared by their plain means.")
    if any(against_estimates(facts, measure) for measure in facts.design.measures):
        yield _(
            "The systems were heard on different sentences. A verdict compares the shared ones, so it can differ from "
            "the systems' own figures."
        )
    if groups := separate_groups(facts):
        yield groups
    if facts.looks.retired:
        yield _("Retired by the stopping rule: {systems}.", systems=listed(sorted(facts.looks.retired), most=None))


def _doubts(facts: Facts) -> Iterator[str]:
    """Votes that count, though they may not deserve to."""
    checks = facts.listeners.checks
    if checks.unchecked_listeners:
        listeners, votes = counted(checks.unchecked_listeners, "listener"), counted(checks.unchecked_votes, "vote")
        yield _(
            "Counted, though they answered no attention check: {listeners} ({votes}).", listeners=listeners, votes=votes
        )
    if facts.counts.unblinded:
        votes = counted(facts.counts.unblinded, "vote")
        yield _("Counted, but no longer blind: {votes} cast after systems were named.", votes=votes)
    for without in facts.sensitivities:
        if without.changes:
            group, verdicts = (
                doubted(without.cause, without.votes, without.listeners),
                counted(without.changes, "verdict"),
            )
            yield _("Leaving out {group} would change {verdicts}.", group=group, verdicts=verdicts)


def _first(rows: tuple[str, ...]) -> str:
    return ", ".join(map(str, rows[:_MOST_ROWS])) + ", …" * (len(rows) > _MOST_ROWS)
