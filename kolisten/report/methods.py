"""The methods paragraph. It states only what is recorded, declared or measured, and marks the rest in [brackets]."""

from collections.abc import Iterator

from kolisten.evaluation.scoring.languages import language_for
from kolisten.evaluation.votes.screening import HIGH_RATING, MOST_FAILED
from kolisten.report.facts import Facts
from kolisten.report.figures import number
from kolisten.report.looks import decided
from kolisten.report.methods_trial import the_audio, the_trial
from kolisten.report.terms import answers_to, listed, measure_name, shown
from kolisten.report.translation import _, counted, current_language
from kolisten.report.verdicts import margin

_MOST_LISTED = 12  # systems whose votes are given one by one


def methods(facts: Facts) -> str:
    if not facts.counts.votes:
        return " ".join([_("No votes were analysed."), *_exclusions(facts)])
    parts = (_size, _listeners, the_trial, the_audio, _exclusions, _dictation, _stopping, _statistics)
    return " ".join(sentence for part in parts for sentence in part(facts))


def _size(facts: Facts) -> Iterator[str]:
    counts = facts.counts
    if counts.simulated == counts.votes:
        yield _("These votes came from a simulation and not from people.")
    elif counts.simulated:
        yield _(
            "Some of these votes ({count}) came from a simulation and not from people.", count=f"{counts.simulated:,}"
        )
    yield _(
        "We analysed {votes} by {listeners} on {systems} and {sentences}.",
        votes=counted(counts.votes, "vote"), listeners=counted(counts.listeners, "listener"),
        systems=counted(counts.systems, "system"), sentences=counted(counts.sentences, "sentence"),
    )  # fmt: skip
    votes = {system["system"]: system["votes"] for system in facts.systems}
    fewest, most = min(votes.values()), max(votes.values())
    if fewest == most:
        yield _("Each system had {votes}.", votes=counted(most, "vote"))
    elif len(votes) <= _MOST_LISTED:
        each = [_("{count} for {system}", count=f"{count:,}", system=system) for system, count in votes.items()]
        yield _("The votes numbered {each}.", each=listed(each, everyone=True))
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
            conditions=listed(facts.input.where, everyone=True), votes=counted(facts.input.filtered_out, "vote"),
        )  # fmt: skip
    for answered in facts.listeners.answers:
        if answered.question:
            question = shown(answered.question)
            yield _(
                "Asked “{question}”, the listeners answered: {answers}.",
                question=question,
                answers=answers_to(answered),
            )
        else:
            yield _("By {name}, the listeners were: {answers}.", name=answered.name, answers=answers_to(answered))


def _exclusions(facts: Facts) -> Iterator[str]:
    counts, settings = facts.counts, facts.procedure.settings
    strays = sum(len(stray.rows) for stray in facts.design.strays)
    # A row whose only answer was a stray score is among the blank ones.
    blank = counts.blank if counts.dictations else max(counts.blank - strays, 0)
    uncounted = [
        counts.practice and counted(counts.practice, "practice trial"),
        counts.attention and counted(counts.attention, "attention check"),
        counts.duplicates and counted(counts.duplicates, "duplicate row"),
        blank and counted(blank, "unanswered row"),
        counts.replaced_dropped and _("{votes} on replaced recordings", votes=counted(counts.replaced_dropped, "vote")),
        strays and _("{scores} outside the scale", scores=counted(strays, "score")),
    ]
    if named := [name for name in uncounted if isinstance(name, str)]:
        yield _("We did not count {these}.", these=listed(named, everyone=True))
    if counts.attention and settings and settings["attention"]:
        yield _check(facts)
    if facts.excluded:
        allowed = sorted({row["allowed"] for row in facts.excluded})
        who = {"listeners": counted(len(facts.excluded), "listener"), "votes": counted(counts.excluded, "vote")}
        if allowed == [0]:
            yield _(
                "By a rule declared beforehand, we excluded {listeners} ({votes}) for failing any of the "
                "attention checks.",
                **who,
            )
        else:
            yield _(
                "By a rule declared beforehand, we excluded {listeners} ({votes}) for failing more than {allowed} "
                "of the attention checks.",
                allowed="/".join(map(str, allowed)), **who,
            )  # fmt: skip
    if dodging := facts.listeners.checks.dodging_listeners:
        who = {"listeners": counted(dodging, "listener"), "votes": counted(counts.dodged, "vote")}
        yield _("We excluded {listeners} ({votes}) for skipping every attention check.", **who)
    yield from _screening(facts)
    if counts.votes and not (facts.excluded or dodging or facts.screening.listeners):
        yield _("No listener was excluded.")
    yield from _doubtful(facts)


def _check(facts: Facts) -> str:
    assert facts.procedure.settings
    if facts.counts.dictations:
        return _(
            "An attention check was a clip with a known text, failed by an answer with a character error rate "
            "above {limit}%.",
            limit=number(100 * facts.procedure.settings["attention"]["max_cer"]),
        )
    if facts.design.trial == "rating":
        return _("An attention check was a spoken instruction to give a certain score.")
    return _("An attention check was a trial with a known answer: a spoken instruction, or a clip buried in noise.")


def _screening(facts: Facts) -> Iterator[str]:
    if facts.screening.status != "applied":
        return
    yield _(
        "Following ITU-R BS.1534-3, a listener was to be excluded for rating the hidden reference below {high} in over "
        "{share} of their trials, or for rating a 7 kHz anchor, where there was one, above {high} as often.",
        high=HIGH_RATING, share=f"{MOST_FAILED:.0%}",
    )  # fmt: skip
    if screened := {row["listener"] for row in facts.screening.listeners}:
        listeners, votes = counted(len(screened), "listener"), counted(facts.counts.screened, "vote")
        yield _("This excluded {listeners} ({votes}).", listeners=listeners, votes=votes)


def _doubtful(facts: Facts) -> Iterator[str]:
    counts, checks = facts.counts, facts.listeners.checks
    if counts.hasty_dropped:
        yield _(
            "By a rule declared beforehand, we left out {votes} that reached the server before the audio could "
            "have been heard.",
            votes=counted(counts.hasty_dropped, "vote"),
        )
    if counts.hasty:
        yield _(
            "We kept {votes} that reached the server before the audio could have been heard.",
            votes=counted(counts.hasty, "vote"),
        )
    if checks.unchecked_listeners:
        yield _(
            "We kept {listeners} who answered no attention check.",
            listeners=counted(checks.unchecked_listeners, "listener"),
        )
    if flagged := sum(bool(profile["flags"]) for profile in facts.listeners.profiles):
        yield _(
            "We flagged {listeners} for unusual answers and kept their votes.", listeners=counted(flagged, "listener")
        )
    if counts.unblinded:
        votes = counted(counts.unblinded, "vote")
        yield _("The count includes {votes} cast after the listener had been told the systems' names.", votes=votes)
    if counts.on_replaced:
        yield _(
            "The count includes {votes} on recordings that were later replaced.",
            votes=counted(counts.on_replaced, "vote"),
        )


def _dictation(facts: Facts) -> Iterator[str]:
    counts, language = facts.counts, language_for(facts.design.language)
    if not counts.dictations:
        return
    dictations = counted(counts.dictations, "dictation")
    if "wer" in facts.design.measures:
        yield _(
            "Human word and character error rates (WER, CER) are total edit distance over total reference "
            "length in {dictations}.",
            dictations=dictations,
        )
    else:
        yield _(
            "Human character error rate (CER) is total edit distance over total reference length in {dictations}.",
            dictations=dictations,
        )
    yield _(
        "The texts were scored as {language} (scorer {scorers}).",
        language=language.name.read_in(current_language()), scorers=", ".join(facts.scorers),
    )  # fmt: skip
    yield language.comparison.read_in(current_language())
    yield _("An empty answer counts as wholly wrong.")
    if counts.corrected:
        yield _(
            "We scored {votes} against a text that was corrected after they were cast.",
            votes=counted(counts.corrected, "vote"),
        )
    if counts.repeats:
        yield _(
            "Trials that repeated a sentence the listener had heard ({count}) count for the score but not for CER.",
            count=f"{counts.repeats:,}",
        )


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
    yield from map(decided, facts.decisions)


def _statistics(facts: Facts) -> Iterator[str]:
    if facts.ranking:
        if facts.design.is_choice:
            yield _("Systems were ranked by a Bradley–Terry model, in which no preference counts as half a win.")
        else:
            yield _("Systems were ranked by least squares on the comparison scores.")
        if facts.ranking.smoothed:
            yield _("As a system won or lost every comparison, one tie was added to each pair for the ranking.")
    if not any(system[f"{measure}_low"] is not None for system in facts.systems for measure in facts.design.measures):
        yield _("There were too few listeners or sentences for intervals.")
        return
    yield _(
        "The 95% intervals use standard errors clustered by both listener and sentence, and Student's t with one "
        "degree of freedom fewer than the smaller number of clusters."
    )
    if facts.counts.dictations:
        yield _(
            "Intervals of error rates are on the log scale, with Satterthwaite's degrees of freedom where those are "
            "fewer, and those of their differences are widened away from zero by the MOVER method."
        )
    if not facts.pairs:
        return
    if any(pair["votes_apart"] for pair in facts.pairs):
        yield _("Each pair was compared on the sittings in which both systems were being dealt.")
    if any(pair["like_sentences"] for pair in facts.pairs):
        yield _("Error rates were compared on the sentences on which both systems were heard, each counting once.")
    if facts.looks.bound:
        yield _(
            "The p-values and intervals of differences come from a normal-mixture bound, which stays valid "
            "under repeated looks."
        )
    elif any(pair["bound"] for pair in facts.pairs):
        yield _("Pairs with a retired system use a normal-mixture bound, which stays valid under repeated looks.")
    else:
        yield _("The tests assume one look at the results.")
    yield _("Within each measure, the p-values of pairwise differences are corrected by Holm's method.")
    if facts.looks.retired:
        yield _("After a retirement, the bound was corrected over only the pairs of the systems that remained.")
