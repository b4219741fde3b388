"""The part of the methods paragraph that says what listeners heard and were asked."""

from collections.abc import Iterator

from kolisten.evaluation.study.wording import Wording
from kolisten.report.facts import Facts, Procedure, ShownQuestion
from kolisten.report.figures import number
from kolisten.report.terms import condition_sentence, language_of, listed, shown, test_name
from kolisten.report.translation import N_, _, counted

_FEEDBACK = {
    "none": N_("no feedback"),
    "answer": N_("the sentence and their own differences from it, but not the system"),
    "all": N_("the sentence, their own differences from it and the name of the system"),
}
_SAME_LOUDNESS = 0.5  # LU


def the_trial(facts: Facts) -> Iterator[str]:
    design, procedure = facts.design, facts.procedure
    if design.test:
        yield _("We used the {test}.", test=test_name(design))
    if not procedure.cast_in_app:
        yield from _unrecorded(facts)
        return
    yield from map(shown, procedure.description)
    if facts.counts.dictations and language_of(design).digits_hint:
        yield _("They typed what they heard, and were asked to write numbers as words.")
    elif facts.counts.dictations:
        yield _("They typed what they heard.")
    if facts.counts.scores:
        yield from _answered(procedure)
    if procedure.longest_sitting:
        yield _("A sitting had up to {trials}.", trials=counted(procedure.longest_sitting, "trial"))
    if settings := procedure.settings:
        if settings["sound_check"]:
            yield _("It followed a sound check.")
        if not design.kind.slides:
            yield _plays(settings["max_plays"])
        if settings["baseline"]:
            yield _("Each system was compared with {baseline} only.", baseline=settings["baseline"])
    else:
        yield _("[The study's settings were not the same for every vote, or are not known: add them here.]")
    if facts.counts.dictations:
        feedback = [_(_FEEDBACK[reveal]) for reveal in procedure.reveal if reveal in _FEEDBACK]
        between = f" {_('or, in another part of the study,')} "
        yield _("After each vote they saw {feedback}.", feedback=between.join(feedback))


def the_audio(facts: Facts) -> Iterator[str]:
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
    yield _("They answered {questions}.", questions=listed(questions, most=None))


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
