"""What a report calls its measures, systems, tests and listeners' answers."""

from collections.abc import Iterable, Sequence

from kolisten.evaluation.analysis.measures import is_score
from kolisten.evaluation.scoring.language import Language, Phrase
from kolisten.evaluation.scoring.languages import language_for
from kolisten.evaluation.study.settings import Condition
from kolisten.evaluation.study.wording import Wording
from kolisten.report.facts.records import DesignFacts, Facts, ListenerAnswers, Row
from kolisten.report.prose.numbers import number
from kolisten.report.translation import N_, _, counted, current_language

MOST_NAMES = 4
WORD_STATUSES = {
    "fixed": N_("fixed"),
    "still_wrong": N_("still wrong"),
    "new": N_("new"),
    "unchecked": N_("unchecked"),
}

_RATES = {"cer": N_("human CER"), "wer": N_("human WER"), "fault_rate": N_("fault rate")}
_QUALITIES = {"naturalness": N_("naturalness"), "clarity": N_("clarity")}
_ROLES = {"human": N_("human"), "reference": N_("hidden reference"), "anchor": N_("anchor")}
_FLAGS = {
    "constant_scores": N_("constant scores"),
    "empty_answers": N_("empty answers"),
    "too_fast": N_("too fast"),
    "disagrees": N_("disagrees"),
}
_SET_ASIDE = {
    "other_study": N_("{votes} of other studies"),
    "other_question": N_("{votes} on another question"),
    "replaced": N_("{votes} on recordings that were replaced or removed"),
    "excluded": N_("{votes} of listeners who failed attention checks"),
    "dodged_checks": N_("{votes} of listeners who skipped every attention check"),
    "screened": N_("{votes} of listeners who failed the screening"),
    "hasty": N_("{votes} sent before the audio could have been heard"),
    "duplicate": N_("{votes} that came twice"),
    "blank": N_("{votes} with no usable answer"),
}


def test_name(design: DesignFacts) -> str:
    return shown(design.listening_test.long_title) if design.listening_test else ""


def test_title(design: DesignFacts) -> str:
    """As a column is headed, such as SMOS. Only an acronym is the same in every language."""
    if not (test := design.listening_test):
        return _("Listening test")
    return test.title if test.title.isupper() or current_language() == "en" else shown(test.long_title)


def set_aside(by_cause: Iterable[tuple[str, int]]) -> list[str]:
    """As in "3 votes of other studies", for each cause."""
    return [_(_SET_ASIDE[cause], votes=counted(votes, "vote")) for cause, votes in by_cause if votes]


def quality_of(measure: str) -> str:
    """What a further scale rates, such as clarity for `score_clarity`."""
    quality = measure.removeprefix("score_")
    return _(_QUALITIES[quality]) if quality in _QUALITIES else quality


def measure_name(measure: str, design: DesignFacts | None = None) -> str:
    if not is_score(measure):
        return _(_RATES[measure])
    if measure != "score":
        return _("{quality} score", quality=quality_of(measure))
    if design and design.listening_test:
        return shown(design.listening_test.score_name)
    return _("mean score")


def measure_title(measure: str, design: DesignFacts | None = None) -> str:
    return capitalised(measure_name(measure, design))


def ranked_title(measure: str, design: DesignFacts) -> str:
    """The title of the estimate on which a measure's verdicts rest."""
    title = measure_title(measure, design)
    return _("{measure}, adjusted", measure=title) if is_score(measure) and not design.relative else title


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


def how_to_read(facts: Facts) -> str:
    """What the estimates on which verdicts rest are relative to. Empty for a plain rate."""
    if facts.ranking and facts.ranking.baseline:
        return _("Figures are against {baseline}.", baseline=facts.ranking.baseline)
    if facts.ranking:
        return _("Zero is the mean of the systems.")
    return _("An adjusted score has each listener's own level taken out.") if facts.counts.scores else ""


def provisos(facts: Facts) -> list[str]:
    """What must stay with a table or a plot that is shown on its own."""
    where = facts.input.where and _("Only votes with {conditions}.", conditions=listed(facts.input.where, most=None))
    simulated = facts.simulated and _("Simulated votes, not people's.")
    return [text for text in (simulated, condition_sentence(facts.design), where, separate_groups(facts)) if text]


def separate_groups(facts: Facts) -> str:
    if not (facts.ranking and facts.ranking.groups[1:]):
        return ""
    groups = "; ".join(map(listed, facts.ranking.groups))
    return _("Systems can be compared only inside each of these groups: {groups}.", groups=groups)


def _condition_name(condition: Condition | None) -> str:
    parts = [_("over a simulated telephone line")] if condition and condition.telephone else []
    if condition and condition.noise_db is not None:
        parts.append(
            _("in speech-shaped noise at a signal-to-noise ratio of {ratio} dB", ratio=number(condition.noise_db))
        )
    return ", ".join(parts) or _("in quiet")


def shown(wording: Wording | Phrase) -> str:
    return wording.read_in(current_language())


def answers_to(answered: ListenerAnswers) -> str:
    """As in "Yes 24, No 6"."""
    counts = [(shown(choice.answer), choice.listeners) for choice in answered.choices]
    counts += [(_("no answer"), answered.unanswered)] if answered.unanswered else []
    return ", ".join(_("{answer} {count}", answer=answer, count=f"{count:,}") for answer, count in counts)


def listed(names: Sequence[str], most: int | None = MOST_NAMES) -> str:
    """As in "a, b and c". A list of more than `most` names is cut short."""
    if most and len(names) > most:
        return _("{names} and {count} others", names=", ".join(names[: most - 1]), count=len(names) - most + 1)
    return _("{names} and {last}", names=", ".join(names[:-1]), last=names[-1]) if names[1:] else "".join(names)
