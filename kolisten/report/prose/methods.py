"""The methods paragraph. It states only what is recorded, declared or measured, and marks the rest in [brackets]."""

from collections.abc import Iterator

from kolisten.evaluation.analysis.measures import is_score
from kolisten.evaluation.study.wording import Wording
from kolisten.report.facts.records import Facts, Procedure, ShownQuestion
from kolisten.report.prose.numbers import number
from kolisten.report.prose.terms import (
    answers_to,
    condition_sentence,
    language_of,
    listed,
    measure_name,
    set_aside,
    shown,
    test_name,
)
from kolisten.report.prose.verdicts import decided, margin
from kolisten.report.translation import N_, _, counted

_MOST_LISTED = 12  # systems whose votes are given one by one
_FEEDBACK = {
    "none": N_("no feedback"),
    "answer": N_("the sentence and their own differences from it, but not the system"),
    "all": N_("the sentence, their own differences from it and the name of the system"),
}
_SAME_LOUDNESS = 0.5  # LU


def method_sentences(facts: Facts) -> list[str]:
    if not facts.counts.votes:
        return [_("No votes were analysed."), *_exclusions(facts)]
    parts = (_size, _listeners, _trial, _audio, _exclusions, _dictation, _stopping, _estimates, _tests)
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
    if speakers := facts.procedure.speakers:
        yield _("The sentences were of {speakers}.", speakers=counted(speakers, "speaker"))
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
    if procedure.crowdsourced:
        yield _("The listeners were paid participants of a crowdsourcing platform.")
    if procedure.consented:
        yield _("Each listener gave consent before taking part.")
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
        *set_aside((cause, votes) for cause, votes in facts.set_aside.items() if cause != "other_study"),
    ]
    if named := [name for name in uncounted if isinstance(name, str)]:
        yield _("We did not count {these}.", these=listed(named, most=None))
    flagged = sum(bool(profile["flags"]) for profile in facts.listeners.profiles)
    kept = [
        *set_aside([("hasty", counts.hasty), ("replaced", counts.on_replaced)]),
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
        yield _("The plan was to retire systems that were shown to be worse, and to stop when one was left.")
    elif settings and settings["stop_when"]:
        yield _("The plan was to retire systems whose comparisons were settled, and to stop once all were.")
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
        yield _("Systems were compared on adjusted scores, from a least-squares fit of system, listener and sentence.")
    if ranking and ranking.smoothed:
        yield _("As a system won or lost every comparison, one tie was added to each pair for the ranking.")
    if not any(row[f"{key}_low"] is not None for row in facts.systems for key in design.ranked_by.values()):
        yield _("There were too few listeners or sentences for intervals.")
    elif "fault_rate" in design.measures:
        yield _(
            "A fault rate's 95% interval is from a beta distribution with Jeffreys's prior, widened for differences "
            "between listeners, and that of a difference uses the MOVER method."
        )
    elif design.by_speaker:
        yield _("The 95% intervals use Student's t and standard errors clustered by both listener and speaker.")
    else:
        yield _("The 95% intervals use Student's t and standard errors clustered by both listener and sentence.")
    if facts.counts.dictations:
        yield _("Intervals of error rates are on the log scale, and those of their differences use the MOVER method.")


def _tests(facts: Facts) -> Iterator[str]:
    if not any(pair["p"] is not None for pair in facts.pairs):
        return
    if any(pair["like_sentences"] and not is_score(pair["measure"]) for pair in facts.pairs):
        yield _("Two systems' error rates were compared on the sentences on which both were heard.")
    if facts.looks.sequential:
        yield _(
            "The p-values come from a sequential test (Robbins's normal mixture), which stays valid under repeated "
            "looks, and the intervals were widened to match."
        )
    elif any(pair["bound"] for pair in facts.pairs):
        yield _("Pairs with a retired system use a sequential test, which stays valid under repeated looks.")
    else:
        yield _("The tests assume one look at the results.")
    yield _("Within each measure, the p-values of pairwise differences are corrected by Holm's method.")
    if facts.looks.retired:
        yield _("After a retirement, the correction covered only the pairs of the systems that remained.")


def _trial(facts: Facts) -> Iterator[str]:
    design, procedure = facts.design, facts.procedure
    if design.test:
        yield _("We used the {test}.", test=test_name(design))
    if not procedure.cast_in_app:
        yield from _unrecorded(facts)
        return
    yield from map(shown, procedure.description)
    if procedure.instructed:
        yield _("The instruction that the systems had been given for a sentence was shown with it.")
    if facts.counts.dictations and language_of(design).digits_hint:
        yield _("Listeners typed what they heard, and were asked to write numbers as words.")
    elif facts.counts.dictations:
        yield _("Listeners typed what they heard.")
    if facts.counts.scores:
        yield from _answered(procedure)
    if procedure.longest_sitting:
        yield _("A sitting had up to {trials}.", trials=counted(procedure.longest_sitting, "trial"))
    if settings := procedure.settings:
        if settings["sound_check"]:
            yield _("Listeners began with a sound check.")
        if not design.kind.slides:
            yield _plays(settings["max_plays"])
    else:
        yield _("[The study's settings were not the same for every vote, or are not known: add them here.]")
    if facts.counts.dictations:
        feedback = [_(_FEEDBACK[reveal]) for reveal in procedure.reveal if reveal in _FEEDBACK]
        between = f" {_('or, in another part of the study,')} "
        yield _("After each vote they saw {feedback}.", feedback=between.join(feedback))


def _audio(facts: Facts) -> Iterator[str]:
    if condition := condition_sentence(facts.design):
        yield condition
    if not (audio := facts.procedure.audio):
        yield _("[The clips are not at hand: add their sample rate and loudness here.]")
        return
    rates = listed([f"{number(rate / 1000)} kHz" for rate in audio.sample_rates], most=None)
    sample = {"rates": rates, "measured": audio.measured, "clips": counted(audio.clips, "clip")}
    if audio.quietest is None or audio.loudest is None:
        yield _("The audio had a sample rate of {rates} (measured on {measured} of {clips}).", **sample)
        return
    low, high = (number(round(level, 1)) for level in (audio.quietest, audio.loudest))
    same = audio.loudest - audio.quietest < _SAME_LOUDNESS
    yield _(
        "The audio had a sample rate of {rates} and a loudness of {loudness} LUFS (measured on {measured} of {clips}).",
        loudness=number(round((audio.quietest + audio.loudest) / 2, 1))
        if same
        else _("{low} to {high}", low=low, high=high),
        **sample,
    )


def _unrecorded(facts: Facts) -> Iterator[str]:
    design = facts.design
    ends = {"low": number(design.scale_low), "high": number(design.scale_high)}
    if facts.counts.scores and not design.is_choice:
        if design.scale_source == "assumed":
            yield _("The scale was assumed to run from {low} to {high}.", **ends)
        else:
            yield _("The scale ran from {low} to {high}.", **ends)
    yield _("[The table does not record the question, the scale's labels or the feedback: add them here.]")


def _answered(procedure: Procedure) -> Iterator[str]:
    if not (asked := procedure.asked):
        yield _("[The scores of the question that they answered are not in this table.]")
        return
    if len({each.measure for each in asked}) < len(asked):
        yield _("The wording changed during the study.")
    questions = [_question(each, procedure.page_languages) for each in asked]
    yield _("Listeners answered {questions}.", questions=listed(questions, most=None))


def _question(asked: ShownQuestion, languages: tuple[str, ...]) -> str:
    question, low, high = _quoted(asked.question, languages), number(asked.low), number(asked.high)
    labels = [shown(label) if "ko" in languages else label.read_in("en") for label in asked.labels]
    points = range(int(asked.low), int(asked.high) + 1)
    if len(labels) == 2:
        low, high = f"{low} ({labels[0]})", f"{high} ({labels[1]})"
    elif len(labels) == len(points):
        named = ", ".join(f"{number(point)} = {label}" for point, label in zip(points, labels, strict=True))
        return _("{question} on a labelled scale ({labels})", question=question, labels=named)
    elif labels:
        return _(
            "{question} from {low} to {high}, in bands labelled {labels}",
            question=question,
            low=low,
            high=high,
            labels=listed(labels, most=None),
        )
    else:
        question += " " + _("[add the scale's labels]")
    return _("{question} from {low} to {high}", question=question, low=low, high=high)


def _quoted(wording: Wording, languages: tuple[str, ...]) -> str:
    """As listeners read it. An English report also translates a question that was read only in Korean."""
    read = list(dict.fromkeys(map(wording.read_in, languages)))
    if read[1:]:
        return _("“{ko}” or “{en}”, in the language that each chose,", ko=wording.ko, en=wording.en)
    translated = read[0] == wording.ko != shown(wording)
    return _("“{ko}” (Korean for “{en}”)", ko=wording.ko, en=wording.en) if translated else f"“{read[0]}”"


def _plays(most: int | None) -> str:
    if most is None:
        return _("A clip could be played any number of times.")
    return (
        _("A clip could be played once.") if most == 1 else _("A clip could be played up to {most} times.", most=most)
    )
