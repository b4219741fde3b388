"""One clip is rated, perhaps after a reference: dictation, MOS and SMOS."""

from collections.abc import Iterable, Sequence

from kolisten.evaluation.study.contents import Contents
from kolisten.evaluation.study.listening_tests import REFERENCE
from kolisten.evaluation.study.model import Clip
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.study.wording import Wording
from kolisten.evaluation.trials.base import TrialKind, TrialSetup
from kolisten.evaluation.trials.items import Item
from kolisten.evaluation.trials.response import Answer

_AFTER_REFERENCE = Wording(
    ko="청취자는 문항마다 기준 녹음을 들은 뒤, 어느 시스템인지 모르는 채 음성 하나를 들었습니다.",
    en="In each trial a listener heard a reference recording and then one clip, without being told its system.",
)
_WITH_TEXT = Wording(
    ko="청취자는 문항마다 어느 시스템인지 모르는 채 음성 하나를 들었습니다.",
    en="In each trial a listener heard one clip without being told its system.",
)
_ALONE = Wording(
    ko="청취자는 문항마다 시스템과 문장을 모르는 채 음성 하나를 들었습니다.",
    en="In each trial a listener heard one clip without being told its system or its text.",
)
_DEALING = Wording(
    ko="청취자가 아직 듣지 않은 문장을 먼저, 그중에서도 응답이 가장 적은 음성을 먼저 배정했습니다.",
    en="Sentences that the listener had not heard were dealt first, and among them the clips with fewest votes.",
)
_SPOKEN_CHECK = Wording(
    ko="주의력 확인 문항은 특정 점수를 고르라는 음성 지시였습니다.",
    en="An attention check was a spoken instruction to give a certain score.",
)


class Rating(TrialKind):
    name = "rating"
    rates_each_clip = True

    @classmethod
    def usable_checks(cls, settings: Settings, contents: Contents) -> list[str]:
        """A rating without dictation has no right answer, unless the clip itself names one."""
        checks = contents.of_kind("attention")
        return [s for s in checks if settings.dictates or contents.sentences[s].expected_score is not None]

    @classmethod
    def describe(cls, setup: TrialSetup) -> list[Wording]:
        if setup.test and setup.test.needs_reference:
            return [_AFTER_REFERENCE, *setup.text_shown, _DEALING]
        return [_WITH_TEXT if setup.text_shown else _ALONE, *setup.text_shown, _DEALING]

    @classmethod
    def describe_check(cls, dictates: bool, max_cer: float) -> Wording:
        if not dictates:
            return _SPOKEN_CHECK
        limit = f"{100 * max_cer:g}%"
        return Wording(
            ko=f"주의력 확인 문항은 정답을 아는 음성이었으며, 답의 문자 오류율이 {limit}를 넘으면 실패로 보았습니다.",
            en="An attention check was a clip with a known text, failed by an answer with a character error rate "
            f"above {limit}.",
        )

    def _items_of(self, spoken: Sequence[Clip]) -> Iterable[Item]:
        needs_reference = self.settings.listening_test.needs_reference
        reference = self._companion(spoken[0], REFERENCE) if needs_reference else None
        if needs_reference and not reference:
            return []
        return [Item(clip.system, clip.sha256, (clip,), reference) for clip in spoken]

    def _clip_scores(self, answer: Answer) -> Sequence[int | None]:
        return answer.scores[:1]

    def _check_clips(self, clip: Clip) -> tuple[Clip, ...]:
        return (clip,) if clip.expected is not None or self.settings.dictates else ()
