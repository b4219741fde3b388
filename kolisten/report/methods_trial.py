"""The part of the methods paragraph that says what listeners heard and were asked."""

from collections.abc import Iterator

from kolisten.evaluation.scoring.languages import language_for
from kolisten.evaluation.study.listening_tests import LOW_ANCHOR, MID_ANCHOR, TESTS
from kolisten.evaluation.study.wording import Wording
from kolisten.report.facts import Asked, Facts
from kolisten.report.figures import number
from kolisten.report.terms import condition_sentence, listed, shown, test_name
from kolisten.report.translation import N_, _, counted, current_language

_FEEDBACK = {
    "none": N_("no feedback"),
    "answer": N_("the sentence and their own differences from it, but not the system"),
    "all": N_("the sentence, their own differences from it and the name of the system"),
}
_ANCHORS = {LOW_ANCHOR: "3.5 kHz", MID_ANCHOR: "7 kHz"}
_SAME_LOUDNESS = 0.5  # LU


def the_trial(facts: Facts) -> Iterator[str]:
    design, procedure = facts.design, facts.procedure
    if design.test and not TESTS[design.test].dictates:
        yield _("We used the {test}.", test=test_name(design))
    if not procedure.cast_in_app:
        yield from _unrecorded(facts)
        return
    yield from _heard(facts)
    yield from _answered(procedure.asked)
    if settings := procedure.settings:
        trials = counted(settings["sitting"], "trial")
        if settings["sound_check"]:
            yield _("A sitting had {trials} and followed a sound check.", trials=trials)
        else:
            yield _("A sitting had {trials}.", trials=trials)
        if design.trial != "mushra":
            yield _plays(settings["max_plays"])
    else:
        yield _("[The study's settings were not the same for every vote, or are not known: add them here.]")
    if design.compares and settings and settings["baseline"]:
        yield _("Each system was compared with {baseline} only.", baseline=settings["baseline"])
    if design.trial == "rating":
        yield _(
            "Sentences that the listener had not heard were dealt first, and among them the clips with fewest votes."
        )
    if facts.counts.dictations:
        feedback = [_(_FEEDBACK[reveal]) for reveal in procedure.reveal if reveal in _FEEDBACK]
        yield _(
            "After each vote they saw {feedback}.",
            feedback=f" {_('or, in another part of the study,')} ".join(feedback),
        )


def the_audio(facts: Facts) -> Iterator[str]:
    if condition := condition_sentence(facts.design):
        yield condition
    if not (audio := facts.procedure.audio):
        yield _("[The clips are not at hand: add their sample rate and loudness here.]")
        return
    rates = listed([f"{number(rate / 1000)} kHz" for rate in audio.sample_rates], everyone=True)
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


def _heard(facts: Facts) -> Iterator[str]:
    design = facts.design
    if design.compares:
        yield _(
            "In each trial a listener heard two systems say one sentence, in a balanced order, without being "
            "told their names."
        )
    elif design.trial == "mushra":
        yield _(
            "In each trial a listener switched freely among the unnamed systems' clips of one sentence, "
            "an open reference and a hidden copy of it."
        )
        if cutoffs := [_ANCHORS[system["system"]] for system in facts.systems if system["system"] in _ANCHORS]:
            yield _("The reference, low-passed at {cutoffs}, served as an anchor.", cutoffs=listed(sorted(cutoffs)))
    elif design.test and TESTS[design.test].needs_reference:
        yield _(
            "In each trial a listener heard a reference recording and then one clip, without being told its system."
        )
    else:
        yield _("In each trial a listener heard one clip without being told its system or its text.")
    if facts.counts.dictations and language_for(design.language).digits_hint:
        yield _("They typed what they heard, and were asked to write numbers as words.")
    elif facts.counts.dictations:
        yield _("They typed what they heard.")


def _answered(asked: tuple[Asked, ...]) -> Iterator[str]:
    if not asked:
        yield _("[The scores of the question that they answered are not in this table.]")
        return
    if len({each.measure for each in asked}) < len(asked):
        yield _("The wording changed during the study.")
    yield _("They answered {questions}.", questions=listed([_question(each) for each in asked], everyone=True))


def _question(asked: Asked) -> str:
    question, low, high = _quoted(asked.question), number(asked.low), number(asked.high)
    labels, points = [shown(label) for label in asked.labels], range(int(asked.low), int(asked.high) + 1)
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
            labels=listed(labels, everyone=True),
        )
    else:
        question += " " + _("[add the scale's labels]")
    return _("{question} from {low} to {high}", question=question, low=low, high=high)


def _quoted(wording: Wording) -> str:
    """The page offered both languages, so an English report gives both."""
    both = current_language() == "en" and wording.en and wording.en != wording.ko
    return f"“{wording.ko}” (“{wording.en}”)" if both else f"“{wording.ko}”"


def _plays(most: int | None) -> str:
    if most is None:
        return _("A clip could be played any number of times.")
    return (
        _("A clip could be played once.") if most == 1 else _("A clip could be played up to {most} times.", most=most)
    )
