"""How a study is run. The defaults suit volunteers; everything for paid crowds is off."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from kolisten.evaluation.files.text import loose, one_line
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_for
from kolisten.evaluation.scoring.marks import Readings
from kolisten.evaluation.study.listening_tests import TESTS, ListeningTest, TestName
from kolisten.evaluation.study.scales import SEPARATE, Scale, parse_range
from kolisten.evaluation.study.wording import Strict, Text, Wording

Reveal = Literal["none", "answer", "all"]
ScaleName = Literal["naturalness", "clarity"]

MOST_POINTS = 11  # of a scale of buttons: more do not fit a phone
MOST_BANDS = 10  # labelled stretches of a slider
ERROR_RATES = ("cer", "wer")


def _keyword(value: Any) -> Any:
    return loose(value) if isinstance(value, str) else value


Line = Annotated[str, Field(max_length=1000), AfterValidator(one_line)]


class Question(Strict):
    id: str = Field(min_length=1)
    text: Text
    choices: tuple[Text, ...] = Field(default=(Wording(ko="예", en="Yes"), Wording(ko="아니요", en="No")), min_length=2)


class Attention(Strict):
    """Clips with a known answer, and the rule by which failing them excludes a listener."""

    rate: float = Field(default=0.1, gt=0, le=0.5)
    max_cer: float = Field(default=0.3, ge=0, lt=1)
    allowed_failures: int = Field(default=1, ge=0)

    def checks_in(self, sitting_length: int) -> int:
        return max(1, round(self.rate * sitting_length))


class Crowd(Strict):
    """A recruiting platform, such as Prolific."""

    parameter: str = Field(default="PROLIFIC_PID", min_length=1)
    completion_code: str = ""
    completion_url: str = ""

    @field_validator("completion_url")
    @classmethod
    def _is_a_web_address(cls, url: str) -> str:
        if not re.fullmatch(r"(https?://\S+)?", url.strip()):
            raise ValueError(f'"{url}" is not a web address. Give it whole, starting with https://')
        return url.strip()


class Condition(Strict):
    """How `build` degraded every clip, so that dictation can tell good voices apart."""

    noise_db: float | None = Field(default=None, ge=-20, le=40)  # the signal-to-noise ratio of speech-shaped noise
    telephone: bool = False
    seed: int = Field(default=0, ge=0)

    @property
    def degrades(self) -> bool:
        return self.telephone or self.noise_db is not None

    def __str__(self) -> str:
        noise = [] if self.noise_db is None else [f"noise at {self.noise_db:g} dB, seed {self.seed}"]
        return ", ".join([*noise, *["telephone"] * self.telephone]) or "clean"


def _ends(value: Any) -> Any:
    return parse_range(value) if isinstance(value, str) else value


def _language_code(typed: str) -> str:
    try:
        return language_for(typed).code
    except ValueError as error:
        raise ValueError(str(error).rstrip(".")) from None


class Settings(Strict):
    test: Annotated[TestName, BeforeValidator(_keyword)] = "dictation"
    language: Annotated[str, AfterValidator(_language_code)] = DEFAULT_LANGUAGE
    scale: Annotated[tuple[int, int], BeforeValidator(_ends)] | None = None
    ask: Text | None = None  # the question above the scale
    labels: tuple[Text, ...] = ()
    same_questions: tuple[tuple[str, ...], ...] = ()  # each group has the ids of one question's wordings
    dictation: bool | None = None  # None leaves it to the test
    show_text: bool = False
    comments: bool = False
    baseline: Line = ""  # comparisons set each other system against this one
    condition: Condition | None = None
    reveal: Annotated[Reveal, BeforeValidator(_keyword)] = "none"
    sitting: int = Field(default=20, ge=1, le=1000)
    max_plays: int | None = Field(default=None, ge=1)
    target_votes: int | None = Field(default=None, ge=1)
    listeners: int | None = Field(default=None, ge=2)  # the study closes at this size
    stop_when: Annotated[Literal["best", "settled"], BeforeValidator(_keyword)] | None = None
    margins: dict[str, Annotated[float, Field(gt=0)]] = Field(default={})  # by measure: closer systems are alike
    scales: tuple[Annotated[ScaleName, BeforeValidator(_keyword)], ...] = ()
    consent: Text | None = None
    questions: tuple[Question, ...] = ()
    sound_check: bool = False
    practice: int = Field(default=0, ge=0, le=20)
    attention: Attention | None = None
    crowd: Crowd | None = None
    invited: bool = False  # nobody votes without a link from `kolisten invite`
    drop_hasty: bool = True
    recruitment: Line = ""  # how listeners were found, for the methods paragraph
    restricted: bool = False  # the references may not be shared
    leaderboard: bool = False
    readings: Readings = Readings()

    @property
    def listening_test(self) -> ListeningTest:
        return TESTS[self.test]

    @property
    def declared_language(self) -> str | None:
        """None where the study names no language, so that Korean is only assumed."""
        return self.language if "language" in self.model_fields_set else None

    @property
    def dictates(self) -> bool:
        return self.listening_test.dictates if self.dictation is None else self.dictation

    @property
    def scales_asked(self) -> tuple[Scale, ...]:
        """The scales of a trial, worded as the page shows them."""
        usual = self.listening_test.scale
        low, high = self.scale or (usual.low, usual.high)
        if self.scales:
            return tuple(replace(SEPARATE[name], low=low, high=high) for name in self.scales)
        # A label for each point does not fit a scale of another length, but its ends do.
        kept = usual.labels if high - low == usual.high - usual.low else (usual.labels[0], usual.labels[-1])
        return (replace(usual, low=low, high=high, question=self.ask or usual.question, labels=self.labels or kept),)

    @property
    def wording_id(self) -> str:
        """A hash of what listeners are asked. The test's own words are left out, so a release may improve them."""
        usual = self.listening_test.scale
        own = [text.model_dump() for text in (self.ask, *self.labels) if text and text != usual.question]
        if self.labels == usual.labels:
            own = own[: -len(self.labels)]
        ends = [int(end) for end in self.scale or (usual.low, usual.high)]
        asked = [self.test, ends, self.scales, own, self.language, str(self.condition or Condition()), self.show_text]
        return hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:12]

    @property
    def question_id(self) -> str:
        """What a new answer is stored with. A rewording that was declared the same question keeps it."""
        return self._wordings[0]

    @property
    def question_ids(self) -> frozenset[str]:
        """An answer that has one of these is to the present question."""
        return frozenset(self._wordings)

    @property
    def _wordings(self) -> tuple[str, ...]:
        present = self.wording_id
        return next((group for group in self.same_questions if present in group), (present,))

    @property
    def writes_votes(self) -> bool:
        """Whether a `Vote` can hold this study's answers. Those of any other study are `Judgement`s."""
        usual = self.listening_test.scale
        own_scale = self.scale not in (None, (usual.low, usual.high)) or self.ask or self.labels
        return self.listening_test.dictates and self.dictates and not own_scale

    @property
    def revealed(self) -> Reveal:
        """What a listener sees after a vote. Only a dictation has an answer, and no standard test names a system."""
        if not self.dictates:
            return "none"
        return "answer" if self.reveal == "all" and not self.listening_test.dictates else self.reveal

    @model_validator(mode="after")
    def _fit_together(self) -> "Settings":
        if clashes := [*_repeats(self), *_unfit_for_test(self)] or [*_unfit_labels(self), *_unfit_margins(self)]:
            raise ValueError(". ".join(clashes))
        return self


def _repeats(settings: Settings) -> Iterator[str]:
    # Answers are stored under these names, so a repeat would overwrite one.
    for what, names in (("scale", settings.scales), ("question", [question.id for question in settings.questions])):
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            yield f'the {what} "{repeated[0]}" is given twice. Keep one'


def _unfit_for_test(settings: Settings) -> Iterator[str]:
    test = settings.listening_test
    low, high = settings.scale or (test.scale.low, test.scale.high)
    if (low, high) != (test.scale.low, test.scale.high):
        if not test.own_scale:
            yield f"the scale of {test.title} is always {test.scale}. Leave --scale out, or use --off scale"
        elif not 2 <= high - low + 1 <= MOST_POINTS:
            yield f"a scale has from 2 to {MOST_POINTS} points, as in 1-7. For sliders from 0 to 100, use --test mushra"
    if settings.dictation and test.trial != "rating":
        yield f"{test.title} plays several clips in a trial, so it cannot have dictation. Use --no-dictation"
    if settings.baseline and test.trial != "comparison":
        yield f"a baseline is for comparisons, and this study's test is {test.title}. Use --test cmos or --test ab"
    if settings.max_plays and test.trial == "mushra":
        yield "MUSHRA listeners switch between looping clips, so plays cannot be limited. Use --off max-plays"
    if settings.scales and (not test.own_scale or test.needs_reference):
        yield f"separate `scales` are for dictation and MOS, and this study's test is {test.title}. Use `scales=None`"
    elif settings.scales and (settings.ask or settings.labels):
        yield "separate `scales` have questions and labels of their own. Leave out `ask` and `labels`"
    if settings.show_text and settings.dictates:
        yield "a dictation cannot show the sentence that listeners are to type. Use `show_text=False`"
    if settings.readings != Readings() and settings.language != DEFAULT_LANGUAGE:
        yield "readings of counters, units and letters apply only to Korean. Use --off readings"


def _unfit_labels(settings: Settings) -> Iterator[str]:
    scale, given = settings.scales_asked[0], len(settings.labels)
    if settings.listening_test.trial == "mushra":
        if given and not 2 <= given <= MOST_BANDS:
            yield f"a slider takes from 2 to {MOST_BANDS} labels, not {given}"
    elif settings.listening_test.is_choice:
        if given not in (0, len(scale.points)):
            yield f"a choice takes three labels (the first clip, no preference, the second clip), not {given}"
    elif given not in (0, 2, len(scale.points)):
        yield f"the scale {scale} takes {len(scale.points)} labels, lowest first, or 2 for its ends, not {given}"


def _unfit_margins(settings: Settings) -> Iterator[str]:
    spans = {scale.name: scale.high - scale.low for scale in settings.scales_asked}
    spans = {"score": next(iter(spans.values()))} | spans | dict.fromkeys(ERROR_RATES * settings.dictates, 1.0)
    for name, margin in settings.margins.items():
        if name not in spans:
            yield f'a margin is given for "{name}", which this study does not measure. Choose from {", ".join(spans)}'
        elif margin >= spans[name]:
            hint = "Write 2 points of an error rate as 0.02" if name in ERROR_RATES else "Give a smaller one"
            yield f"the margin {name}={margin:g} covers the whole scale. {hint}"
