"""What a reader must know before believing a report's findings."""

from collections.abc import Iterator

from kolisten.evaluation.analysis.sensitivity import FEW_VOTES
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_for
from kolisten.evaluation.stats.intervals import FEWEST_CLUSTERS
from kolisten.report.facts import Facts, Without
from kolisten.report.figures import number
from kolisten.report.findings import findings
from kolisten.report.terms import MOST_NAMES, answers_to, condition_sentence, listed
from kolisten.report.translation import N_, _, counted, current_language

_MOST_ROWS = 3  # named for each stray value
_RESTS_ON = {
    "flagged": N_("Leaving out the flagged listeners would change {verdicts}."),
    "few_votes": N_("Leaving out the {listeners} with fewer than {few} trials each would change {verdicts}."),
    "burst": N_("Leaving out the {listeners} who arrived in one burst would change {verdicts}."),
}


def notices(facts: Facts) -> list[str]:
    parts = (_size, _assumptions, _left_out, _changes, _doubts)
    return [notice for part in parts for notice in part(facts)]


def _size(facts: Facts) -> Iterator[str]:
    counts = facts.counts
    if counts.simulated:
        totals = {"some": f"{counts.simulated:,}", "votes": f"{counts.votes:,}"}
        if counts.simulated == counts.votes:
            yield _("All {votes} votes are simulated. These figures say nothing about real voices.", **totals)
        else:
            yield _("{some} of the {votes} votes are simulated. These figures say nothing about real voices.", **totals)
    if not counts.votes:
        yield _("No votes count yet.") if counts.received else _("There are no votes yet.")
    elif counts.listeners < FEWEST_CLUSTERS:
        yield _("There are too few listeners for intervals, which need at least {fewest}.", fewest=FEWEST_CLUSTERS)
    elif counts.sentences < FEWEST_CLUSTERS:
        yield _("There are too few sentences for intervals, which need at least {fewest}.", fewest=FEWEST_CLUSTERS)
    elif thin := [row["system"] for row in facts.systems if min(row["listeners"], row["sentences"]) < FEWEST_CLUSTERS]:
        yield _("There are too few listeners or sentences for an interval on {systems}.", systems=listed(thin))
    if facts.input.where:
        yield _(
            "Only votes with {conditions} are reported. Left out: {votes}.",
            conditions=listed(facts.input.where, everyone=True), votes=counted(facts.input.filtered_out, "vote"),
        )  # fmt: skip
    if mixed := [answered for answered in facts.listeners.answers if answered.choices[1:]][:MOST_NAMES]:
        answers = "; ".join(f"{answered.name} ({answers_to(answered)})" for answered in mixed)
        yield _("The listeners differ in: {answers}.", answers=answers)


def _assumptions(facts: Facts) -> Iterator[str]:
    design = facts.design
    ends = {"low": number(design.scale_low), "high": number(design.scale_high)}
    if design.scale_source == "assumed" and facts.counts.scores and not design.is_choice:
        yield _("The scale was assumed to run from {low} to {high}. If it does not, declare it with --scale.", **ends)
    if design.strays:
        strays = [
            _("{value} (row {rows})", value=number(stray.value), rows=_first(stray.rows)) for stray in design.strays
        ]
        scores = counted(sum(len(stray.rows) for stray in design.strays), "score")
        yield _("Left out as outside the scale: {scores}, namely {strays}.", scores=scores, strays=some_of(strays))
    if condition := condition_sentence(design):
        yield condition
    if design.language_doubted:
        yield _(
            "The texts were scored as {language}, but most of them seem to be in another language. "
            "Declare theirs with --language.",
            language=language_for(design.language).name.read_in(current_language()),
        )
    elif facts.counts.dictations and design.language != DEFAULT_LANGUAGE:
        language = language_for(design.language)
        name = language.name.read_in(current_language())
        if language.by_spoken_form:
            yield _("The texts were normalised as {language} before they were compared.", language=name)
        else:
            yield _("The {language} texts were compared as written, so digits differ from words.", language=name)
    if facts.screening.status == "no_reference":
        yield _("No listener was screened, as the hidden reference was not found. Name it with --hidden-reference.")


def _left_out(facts: Facts) -> Iterator[str]:
    counts, others = facts.counts, facts.input.other_studies
    if others:
        votes = counted(sum(others.values()), "vote")
        yield _("Left out: {votes} of other studies ({studies}).", votes=votes, studies=listed(list(others)))
    if facts.input.other_tests:
        votes = counted(facts.input.other_tests, "vote")
        yield _("Left out: {votes} from when the study had another test or scale.", votes=votes)
    if facts.excluded:
        listeners, votes = counted(len(facts.excluded), "listener"), counted(counts.excluded, "vote")
        yield _("Excluded for failing attention checks: {listeners} ({votes}).", listeners=listeners, votes=votes)
    if dodging := facts.listeners.checks.dodging_listeners:
        who = {"listeners": counted(dodging, "listener"), "votes": counted(counts.dodged, "vote")}
        yield _("Not complete, and left out, for skipping every attention check: {listeners} ({votes}).", **who)
    if screened := list(dict.fromkeys(row["listener"] for row in facts.screening.listeners)):
        votes = counted(counts.screened, "vote")
        yield _("Excluded by MUSHRA's screening: {listeners} ({votes}).", listeners=listed(screened), votes=votes)
    if counts.hasty_dropped:
        votes = counted(counts.hasty_dropped, "vote")
        yield _("Left out, as the study declared: {votes} sent before the audio could have been heard.", votes=votes)
    if counts.replaced_dropped:
        votes = counted(counts.replaced_dropped, "vote")
        yield _("Left out: {votes} on recordings that have since been replaced.", votes=votes)


def _changes(facts: Facts) -> Iterator[str]:
    """The study was not the same for every vote."""
    counts = facts.counts
    if counts.replaced_clips:
        yield _(
            "Votes on different recordings are pooled for {clips}. --drop-replaced leaves out the older ones.",
            clips=counted(counts.replaced_clips, "replaced clip"),
        )
    elif counts.on_replaced:
        yield _(
            "Counted: {votes} on recordings that have since been replaced. --drop-replaced leaves them out.",
            votes=counted(counts.on_replaced, "vote"),
        )
    if counts.corrected:
        yield _(
            "Scored again, against a text that was corrected later: {votes}.", votes=counted(counts.corrected, "vote")
        )
    if any(pair["votes_apart"] for pair in facts.pairs):
        yield _(
            "Not every system was in the study all the time. Each pair is compared on the sittings that had both, "
            "so its difference may not equal the gap between the two systems' own figures."
        )
    if facts.ranking and facts.ranking.groups[1:]:
        groups = "; ".join(listed(group) for group in facts.ranking.groups)
        yield _("Systems can be compared only inside each of these groups: {groups}.", groups=groups)
    if facts.looks.retired:
        yield _("Retired by the stopping rule: {systems}.", systems=listed(sorted(facts.looks.retired)))


def _doubts(facts: Facts) -> Iterator[str]:
    """Votes that count, though they may not deserve to."""
    checks = facts.listeners.checks
    if checks.unchecked_listeners:
        listeners, votes = counted(checks.unchecked_listeners, "listener"), counted(checks.unchecked_votes, "vote")
        yield _(
            "Counted, though they answered no attention check: {listeners} ({votes}).", listeners=listeners, votes=votes
        )
    if checks.skipped:
        yield _("Listeners skipped {checks}.", checks=counted(checks.skipped, "attention check"))
    if facts.counts.unblinded:
        votes = counted(facts.counts.unblinded, "vote")
        yield _("Counted, but no longer blind: {votes} cast after systems were named.", votes=votes)
    for without in facts.sensitivities:
        if without.cause == "hasty":
            yield _both_ways(facts, without)
        elif without.changes:
            verdicts, listeners = counted(without.changes, "verdict"), counted(without.listeners, "listener")
            yield _(_RESTS_ON[without.cause], verdicts=verdicts, listeners=listeners, few=FEW_VOTES)


def _both_ways(facts: Facts, without: Without) -> str:
    def said(found: "Facts | Without") -> str:
        return " ".join(finding.text for finding in findings(facts.design, found.systems, found.pairs))

    return _(
        "Counted, though sent before the audio could have been heard: {votes}. With them: {all} Without them: {rest}",
        votes=counted(without.votes, "vote"), all=said(facts), rest=said(without) or _("No votes are left."),
    )  # fmt: skip


def _first(rows: tuple[str, ...]) -> str:
    return ", ".join(map(str, rows[:_MOST_ROWS])) + ", …" * (len(rows) > _MOST_ROWS)
