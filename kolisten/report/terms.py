"""What a report calls its measures, systems, tests and listeners' answers."""

from collections.abc import Sequence

from kolisten.evaluation.analysis.measures import is_score
from kolisten.evaluation.scoring.language import Language
from kolisten.evaluation.scoring.languages import language_for
from kolisten.evaluation.study.settings import Condition
from kolisten.evaluation.study.wording import Wording
from kolisten.report.facts import Answered, DesignFacts, Row
from kolisten.report.figures import number
from kolisten.report.translation import N_, _, current_language

MOST_NAMES = 4

_RATES = {"cer": N_("human CER"), "wer": N_("human WER")}
_QUALITIES = {"naturalness": N_("naturalness"), "clarity": N_("clarity")}
_ROLES = {"human": N_("human"), "reference": N_("hidden reference"), "anchor": N_("anchor")}
_FLAGS = {
    "constant_scores": N_("constant scores"),
    "empty_answers": N_("empty answers"),
    "too_fast": N_("too fast"),
    "disagrees": N_("disagrees"),
}
_TESTS = {
    "dictation": N_("dictation test"),
    "mos": N_("mean opinion score (MOS) test"),
    "smos": N_("speaker similarity (SMOS) test"),
    "cmos": N_("comparative MOS (CMOS) test"),
    "ab": N_("A/B preference test"),
    "mushra": N_("MUSHRA test"),
}


def test_name(design: DesignFacts) -> str:
    return _(_TESTS[design.test]) if design.test else ""


def quality_of(measure: str) -> str:
    """What a further scale rates, such as clarity for `score_clarity`."""
    quality = measure.removeprefix("score_")
    return _(_QUALITIES[quality]) if quality in _QUALITIES else quality


def measure_name(measure: str, design: DesignFacts | None = None) -> str:
    if not is_score(measure):
        return _(_RATES[measure])
    if measure != "score":
        return _("{quality} score", quality=quality_of(measure))
    if design and design.compares:
        return _("Bradley–Terry strength") if design.is_choice else _("CMOS ranking score")
    return _("mean score")


def measure_title(measure: str, design: DesignFacts | None = None) -> str:
    return capitalised(measure_name(measure, design))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def system_label(system: Row) -> str:
    """The name, and for a system that is a yardstick and not a contender, what it is."""
    return f"{system['system']} ({_(_ROLES[system['role']])})" if system["role"] else str(system["system"])


def flag_names(flags: Sequence[str]) -> list[str]:
    return [_(_FLAGS[flag]) for flag in flags]


def language_of(design: DesignFacts) -> Language:
    return language_for(design.language)


def condition_sentence(design: DesignFacts) -> str:
    """How the clips were degraded. Empty for clean speech, and where that is not known."""
    names = list(dict.fromkeys(map(_condition_name, design.conditions)))
    if names[1:]:
        return _("Votes from different listening conditions are pooled: {conditions}.", conditions="; ".join(names))
    return _("The clips were heard {condition}.", condition=names[0]) if any(design.conditions) else ""


def _condition_name(condition: Condition | None) -> str:
    parts = [_("over a simulated telephone line")] if condition and condition.telephone else []
    if condition and condition.noise_db is not None:
        parts.append(
            _("in speech-shaped noise at a signal-to-noise ratio of {ratio} dB", ratio=number(condition.noise_db))
        )
    return ", ".join(parts) or _("in quiet")


def shown(wording: Wording) -> str:
    return wording.read_in(current_language())


def answers_to(answered: Answered) -> str:
    """As in "Yes 24, No 6"."""
    counts = [(shown(choice.answer), choice.listeners) for choice in answered.choices]
    counts += [(_("no answer"), answered.unanswered)] if answered.unanswered else []
    return ", ".join(_("{answer} {count}", answer=answer, count=f"{count:,}") for answer, count in counts)


def listed(names: Sequence[str], *, everyone: bool = False) -> str:
    """As in "a, b and c". A long list is cut short, unless it must name `everyone`."""
    if len(names) > MOST_NAMES and not everyone:
        kept = ", ".join(names[: MOST_NAMES - 1])
        return _("{names} and {count} others", names=kept, count=len(names) - MOST_NAMES + 1)
    return _("{names} and {last}", names=", ".join(names[:-1]), last=names[-1]) if names[1:] else "".join(names)
