"""The methods paragraph. It states only what is recorded, declared or measured, and marks the rest in [brackets]."""

from collections.abc import Iterator

from kolisten.report.facts import Facts
from kolisten.report.methods_trial import the_audio, the_trial
from kolisten.report.terms import answers_to, language_of, listed, measure_name, set_aside, shown
from kolisten.report.translation import _, counted
from kolisten.report.verdicts import decided, margin

_MOST_LISTED = 12  # systems whose votes are given one by one


def method_sentences(facts: Facts) -> list[str]:
    if not facts.counts.votes:
        return [_("No votes were analysed."), *_exclusions(facts)]
    parts = (_size, _listeners, the_trial, the_audio, _exclusions, _dictation, _stopping, _estimates, _tests)
    return [sentence for part in parts for sentence in part(facts)]


def _size(facts: Facts) -> Iterator[str]:
    counts = facts.counts
    if counts.simulated == counts.votes:
        yield _("These votes came from a simulation and not from people.")
    elif counts.simulated:
        some = f"{counts.simulated:,}"
        yield _("Some of these votes ({count}) came from a simulation and not from people.", count=some)
    yield _(
        "We analysed {votes} by {listeners} on {systems} and {sentences}.",
        votes=counted(counts.votes, "vote"), listeners=counted(counts.listeners, "listener"),
        systems=counted(counts.systems, "system"), sentences=counted(counts.sentences, "sentence"),
    )  # fmt: skip
    votes = {row["system"]: row["votes"] for row in facts.systems if row["role"] in (None, "human")}
    fewest, most = min(votes.values(), default=0), max(votes.values(), default=0)
    if fewest == most:
        yield _("Each system had {votes}.", votes=counted(most, "vote"))
    elif len(votes) <= _MOST_LISTED:
        each = [_("{count} for {system}", count=f"{count:,}", system=system) for system, count in votes.items()]
        yield _("The votes numbered {each}.", each=listed(each, most=None))
    else:
        yield _("Each system had from {fewest} to {most}.", fewest=f"{fewest:,}", most=counted(most, "vote"))
    for system in facts.systems:
        if system["role"] == "human":
            yield _("The system {system} consisted of human recordings, as a natural anchor.", system=system["system"])


def _listeners(facts: Facts) -> Iterator[str]:
    procedure = facts.procedure
    if procedure.recruitment:
        yield _("Recruitment: {how}.", how=procedure.recruitment.rstrip(". "))
    if procedure.settings and procedure.settings["invited"]:
        yield _("Each listener took part through a personal invitation link.")
    if facts.input.where:
        yield _(
            "The analysis was restricted to votes with {conditions}, which left out {votes}.",
            conditions=listed(facts.input.where, most=None), votes=counted(facts.input.filtered_out, "vote"),
        )  # fmt: skip
    for each in facts.listeners.answers:
        question = shown(each.question) if each.question else each.name
        yield _("Asked “{question}”, the listeners answered: {answers}.", question=question, answers=answers_to(each))


def _exclusions(facts: Facts) -> Iterator[str]:
    counts, settings, kind = facts.counts, facts.procedure.settings, facts.design.kind
    if counts.attention and settings and settings["attention"]:
        yield shown(kind.describe_check(bool(counts.dictations), settings["attention"]["max_cer"]))
    if facts.excluded:
        yield _(
            "By a rule declared beforehand, a listener was allowed to fail {allowed} of the attention checks.",
            allowed="/".join(map(str, sorted({row["allowed"] for row in facts.excluded}))),
        )
    if facts.screening.status == "applied" and (screening := kind.describe_screening()):
        yield shown(screening)
    excluded = {row["listener"] for row in (*facts.excluded, *facts.screening.listeners)}
    if listeners := len(excluded) + facts.listeners.checks.dodging_listeners:
        yield _("We excluded {listeners}.", listeners=counted(listeners, "listener"))
    elif counts.votes:
        yield _("No listener was excluded.")
    uncounted = [
        counts.practice and counted(counts.practice, "practice trial"),
        counts.attention and counted(counts.attention, "attention check"),
        *set_aside({cause: votes for cause, votes in facts.set_aside.items() if cause != "other_study"}),
    ]
    if named := [name for name in uncounted if isinstance(name, str)]:
        yield _("We did not count {these}.", these=listed(named, most=None))
    flagged = sum(bool(profile["flags"]) for profile in facts.listeners.profiles)
    kept = [
        *set_aside({cause: n for cause, n in (("hasty", counts.hasty), ("replaced", counts.on_replaced)) if n}),
        counts.unblinded and _("{votes} cast after systems were named", votes=counted(counts.unblinded, "vote")),
        flagged and _("{listeners} with unusual answers", listeners=counted(flagged, "listener")),
    ]
    if named := [name for name in kept if isinstance(name, str)]:
        yield _("The count includes {these}.", these=listed(named, most=None))


def _dictation(facts: Facts) -> Iterator[str]:
    counts, language = facts.counts, language_of(facts.design)
    if not counts.dictations:
        return
    yield _(
        "A human error rate is total edit distance over total reference length in {dictations}, each a listener's "
        "first hearing of its sentence. No answer counts for more errors than its sentence is long.",
        dictations=counted(counts.dictations, "dictation"),
    )
    scorers = ", ".join(facts.scorers)
    yield _("The texts were scored as {language} (scorer {scorers}).", language=shown(language.name), scorers=scorers)
    yield shown(language.comparison)
    if counts.corrected:
        votes = counted(counts.corrected, "vote")
        yield _("We scored {votes} against a text that was corrected after they were cast.", votes=votes)


def _stopping(facts: Facts) -> Iterator[str]:
    looks, settings, design = facts.looks, facts.procedure.settings, facts.design
    if looks.listeners:
        yield _("The study declared a size of {listeners}.", listeners=counted(looks.listeners, "listener"))
    elif looks.target_votes:
        yield _("The study declared a size of {votes} for each clip.", votes=counted(looks.target_votes, "vote"))
    if settings and settings["stop_when"] == "best":
        yield _("It was to retire systems that were shown to be worse, and to stop once the best one was found.")
    elif settings and settings["stop_when"]:
        yield _("It was to retire systems whose comparisons were settled, and to stop once all were.")
    elif settings and not (looks.listeners or looks.target_votes):
        yield _("No size or stopping rule was declared.")
    for measure in sorted(design.margins.keys() & set(design.measures)):
        yield _(
            "Two systems count as alike in {measure} if the interval of their difference lies within ±{margin}.",
            measure=measure_name(measure, design), margin=margin(measure, design),
        )  # fmt: skip
    yield from decided(facts.decisions)


def _estimates(facts: Facts) -> Iterator[str]:
    design, ranking = facts.design, facts.ranking
    if ranking and design.is_choice:
        yield _("Systems were ranked by a Bradley–Terry model, in which no preference counts as half a win.")
    elif ranking:
        yield _("Systems were ranked by least squares on the comparison scores.")
    elif facts.counts.scores and facts.pairs:
        yield _("Systems were compared on scores from which each listener's own level was removed by least squares.")
    if ranking and ranking.smoothed:
        yield _("As a system won or lost every comparison, one tie was added to each pair for the ranking.")
    if not any(row[f"{key}_low"] is not None for row in facts.systems for key in design.ranked_by.values()):
        yield _("There were too few listeners or sentences for intervals.")
    elif design.by_speaker:
        yield _("The 95% intervals use Student's t and standard errors clustered by both listener and speaker.")
    else:
        yield _("The 95% intervals use Student's t and standard errors clustered by both listener and sentence.")
    if facts.counts.dictations:
        yield _("Intervals of error rates are on the log scale, and those of their differences use the MOVER method.")


def _tests(facts: Facts) -> Iterator[str]:
    if not any(pair["p"] is not None for pair in facts.pairs):
        return
    if any(pair["like_sentences"] for pair in facts.pairs):
        yield _("Each pair was compared on the sentences on which both systems were heard.")
    if facts.looks.sequential:
        yield _(
            "The p-values and intervals of differences come from a sequential test (a normal-mixture bound), which "
            "stays valid under repeated looks."
        )
    elif any(pair["bound"] for pair in facts.pairs):
        yield _("Pairs with a retired system use a sequential test, which stays valid under repeated looks.")
    else:
        yield _("The tests assume one look at the results.")
    yield _("Within each measure, the p-values of pairwise differences are corrected by Holm's method.")
    if facts.looks.retired:
        yield _("After a retirement, the bound was corrected over only the pairs of the systems that remained.")
