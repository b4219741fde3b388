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
from kolisten.evaluation.study.options import Option, options_of
from kolisten.evaluation.study.scales import SEPARATE, Scale, parse_range
from kolisten.evaluation.study.wording import Strict, Text, Wording

Reveal = Literal["none", "answer", "all"]
ScaleName = Literal["naturalness", "clarity"]

MOST_POINTS = 11  # of a scale of buttons: more do not fit a phone
ERROR_RATES = ("cer", "wer")

_TEST = "평가 // The test"
_SITTING = "진행 // A sitting"
_WELCOME = "시작하기 전에 // Before the test"
_CHECKS = "주의 문항 // Attention checks"
_PLAN = "마감 // When to stop"
_WHO = "참가자 // Who may vote"
_TEXTS = "공개와 채점 // Publishing and scoring"


def _keyword(value: Any) -> Any:
    return loose(value) if isinstance(value, str) else value


Line = Annotated[str, Field(max_length=1000), AfterValidator(one_line)]


class Question(Strict):
    id: str = Field(min_length=1)
    text: Text
    choices: tuple[Text, ...] = Field(default=(Wording(ko="예", en="Yes"), Wording(ko="아니요", en="No")), min_length=2)


class Attention(Strict):
    """Clips with a known answer, and the rule by which failing them excludes a listener."""

    rate: Annotated[float, Field(gt=0, le=0.5), Option(_CHECKS, "주의 문항의 비율 // Their share of a sitting")] = 0.1
    max_cer: Annotated[
        float, Field(ge=0, lt=1), Option(_CHECKS, "통과하는 최대 글자 오류율 // The highest CER that passes one")
    ] = 0.3
    allowed_failures: Annotated[
        int, Field(ge=0), Option(_CHECKS, "틀려도 되는 횟수 // Failures allowed", flag="attention-failures")
    ] = 1

    def checks_in(self, sitting_length: int) -> int:
        return max(1, round(self.rate * sitting_length))


class Crowd(Strict):
    """A recruiting platform, such as Prolific."""

    parameter: Annotated[
        str,
        Field(min_length=1),
        Option(_WHO, "유료 참가자 ID가 담긴 링크 변수 // The link's parameter for a paid participant's id"),
    ] = "PROLIFIC_PID"
    completion_code: Annotated[
        str, Option(_WHO, "완료 코드 // The code for a participant whose votes are safe", flag="completion-code")
    ] = ""
    completion_url: Annotated[
        str, Option(_WHO, "완료 후 이동할 주소 // Where that participant goes then", flag="completion-url")
    ] = ""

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
    test: Annotated[TestName, BeforeValidator(_keyword), Option(_TEST, "평가 방식 // The listening test")] = "dictation"
    language: Annotated[
        str, AfterValidator(_language_code), Option(_TEST, "문장의 언어 // The language of the sentences", "en")
    ] = DEFAULT_LANGUAGE
    scale: Annotated[
        Annotated[tuple[int, int], BeforeValidator(_ends)] | None,
        Option(_TEST, "척도의 최저점과 최고점 // The ends of the scale", "1-7"),
    ] = None
    ask: Annotated[
        Text | None,
        Option(_TEST, "척도 위에 보일 질문 // The question above the scale", "한국어 // English", "wording"),
    ] = None
    labels: Annotated[
        tuple[Text, ...],
        Option(
            _TEST,
            "척도의 보기, 낮은 쪽부터 // The scale's labels, lowest first",
            "나쁨 // Bad | 좋음 // Good",
            "wordings",
        ),
    ] = ()
    same_questions: tuple[tuple[str, ...], ...] = ()  # each group has the ids of one question's wordings
    scales: Annotated[
        tuple[Annotated[ScaleName, BeforeValidator(_keyword)], ...],
        Option(
            _TEST, "점수 하나 대신 따로 물을 척도 // Scales in place of the one score", "naturalness,clarity", "names"
        ),
    ] = ()
    # None leaves it to the test.
    dictation: Annotated[bool | None, Option(_TEST, "들은 대로 받아쓰기 // Listeners type what they heard")] = None
    show_text: Annotated[bool, Option(_TEST, "문장 보여 주기 // Listeners see the sentence")] = False
    comments: Annotated[bool, Option(_TEST, "문항마다 의견 받기 // Listeners may add a remark to each trial")] = False
    baseline: Annotated[
        Line, Option(_TEST, "비교의 기준이 될 시스템 // The one system that the others are compared with", "NAME")
    ] = ""
    condition: Condition | None = None

    sitting: Annotated[int, Field(ge=1, le=1000), Option(_SITTING, "한 번에 듣는 문항 수 // Trials in a sitting")] = 20
    max_plays: Annotated[int | None, Field(ge=1), Option(_SITTING, "재생 횟수 제한 // Plays allowed for a clip")] = None
    reveal: Annotated[
        Reveal, BeforeValidator(_keyword), Option(_SITTING, "답한 뒤에 보여 줄 것 // What a listener sees after a vote")
    ] = "none"

    consent: Annotated[
        Text | None,
        Option(_WELCOME, "동의서 // The text that listeners must agree to", "FILE", "document", "consent", "ko"),
        Option(_WELCOME, "영문 동의서 // Its English version", "FILE", "document", part="en"),
    ] = None
    questions: Annotated[
        tuple[Question, ...],
        Option(
            _WELCOME,
            "참가자에게 물을 것: native, headphones 또는 직접 쓴 질문 // Questions: native, headphones or your own",
            "age=Your age | 20s | 30s",
            "questions",
            "question",
        ),
    ] = ()
    sound_check: Annotated[bool, Option(_WELCOME, "소리 확인 // Listeners test their sound")] = False
    practice: Annotated[
        int, Field(ge=0, le=20), Option(_WELCOME, "연습 문항 수 // Practice trials, which are not counted")
    ] = 0
    attention: Attention | None = None

    listeners: Annotated[
        int | None, Field(ge=2), Option(_PLAN, "마감할 참가자 수 // Listeners after which the study closes")
    ] = None
    target_votes: Annotated[
        int | None, Field(ge=1), Option(_PLAN, "마감할 음성당 응답 수 // Votes for each clip after which it closes")
    ] = None
    stop_when: Annotated[
        Annotated[Literal["best", "settled"], BeforeValidator(_keyword)] | None,
        Option(_PLAN, "1위 또는 모든 순위가 정해지면 마감 // Close once the best system is known, or every pair is"),
    ] = None
    margins: Annotated[
        dict[str, Annotated[float, Field(gt=0)]],
        Option(_PLAN, "같다고 볼 차이 // Systems that are closer than this are alike", "score=0.3", "pairs", "margin"),
    ] = Field(default={})

    invited: Annotated[bool, Option(_WHO, "초대 링크로만 참여 // Only invited listeners may vote")] = False
    drop_hasty: Annotated[
        bool, Option(_WHO, "끝까지 듣기 전의 응답 제외 // Votes that came before the clip could end do not count")
    ] = True
    crowd: Crowd | None = None
    recruitment: Annotated[
        Line, Option(_WHO, "참가자 모집 방법 // How listeners were found, for the methods paragraph")
    ] = ""

    leaderboard: Annotated[bool, Option(_TEXTS, "순위표 공개 // Publish a leaderboard with the systems' names")] = False
    restricted: Annotated[bool, Option(_TEXTS, "모든 문장 비공개 // Keep every sentence out of what is published")] = (
        False
    )
    readings: Annotated[
        Readings,
        Option(_TEXTS, "단위 명사의 수 읽기 // A counter's numbers", "포=native", "pairs", "counter", "counters"),
        Option(_TEXTS, "단위 기호 읽기 // A unit's readings", "IU=아이유,단위", "pairs", "unit", "units"),
        Option(_TEXTS, "약어 읽기 // An acronym's readings", "PET=펫", "pairs", "letters", "letters"),
    ] = Readings()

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
        return self.wordings[0]

    @property
    def question_ids(self) -> frozenset[str]:
        """An answer that has one of these is to the present question."""
        return frozenset(self.wordings)

    @property
    def wordings(self) -> tuple[str, ...]:
        """The ids of the present question's wordings, oldest first."""
        present = self.wording_id
        return next((group for group in self.same_questions if present in group), (present,))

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


OPTIONS = tuple(options_of(Settings))


def _repeats(settings: Settings) -> Iterator[str]:
    # Answers are stored under these names, so a repeat would overwrite one.
    for what, names in (("scale", settings.scales), ("question", [question.id for question in settings.questions])):
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            yield f'the {what} "{repeated[0]}" is given twice. Keep one'


def _unfit_for_test(settings: Settings) -> Iterator[str]:
    test = settings.listening_test
    low, high = settings.scale or (test.scale.low, test.scale.high)
    is_usual_scale = (low, high) == (test.scale.low, test.scale.high)
    for name, why in test.refuses.items():
        if getattr(settings, name) and not (name == "scale" and is_usual_scale):
            yield why
    if test.own_scale and not 2 <= high - low + 1 <= MOST_POINTS:
        yield f"a scale has from 2 to {MOST_POINTS} points, as in 1-7. For sliders from 0 to 100, use MUSHRA"
    if settings.scales and (settings.ask or settings.labels):
        yield "separate `scales` have questions and labels of their own. Leave out `ask` and `labels`"
    if settings.show_text and settings.dictates:
        yield "a dictation cannot show the sentence that listeners are to type. Use `show_text=False`"
    if settings.readings != Readings() and settings.language != DEFAULT_LANGUAGE:
        yield "readings of counters, units and letters apply only to Korean. Use `readings=None`"


def _unfit_labels(settings: Settings) -> Iterator[str]:
    if problem := settings.listening_test.label_problem(len(settings.labels), settings.scales_asked[0]):
        yield problem


def _unfit_margins(settings: Settings) -> Iterator[str]:
    spans = {scale.name: scale.high - scale.low for scale in settings.scales_asked}
    spans = {"score": next(iter(spans.values()))} | spans | dict.fromkeys(ERROR_RATES * settings.dictates, 1.0)
    for name, margin in settings.margins.items():
        if name not in spans:
            yield f'a margin is given for "{name}", which this study does not measure. Choose from {", ".join(spans)}'
        elif margin >= spans[name]:
            hint = "Write 2 points of an error rate as 0.02" if name in ERROR_RATES else "Give a smaller one"
            yield f"the margin {name}={margin:g} covers the whole scale. {hint}"
