"""Counters with two meanings, one for each kind of number, and the words nearby that tell them apart.

A wrong guess would blame a voice for a right reading, so only plain cues decide. Each cue is a regular expression.
"""

import re

from evaluation.scoring.counters import BOTH, NATIVE, SINO, Systems

_REACH = 16  # characters before the number
_UP_TO_NUMBER = r"[은는이가]? ?(?:(?:최대|최소|약|총|딱|모두) ?)?(?:\d+\S? ?(?:[~,-]|에서) ?)?$"
_FROM_COUNTER = "(?: ?정도|쯤|만|을|를|으로)? ?"
_ORDINAL = r"\b제"


class Cues:
    """Words that may come before the number, and after the counter."""

    def __init__(self, before: str = "", after: str = "") -> None:
        self._before = re.compile(f"(?:{'|'.join(before.split())}){_UP_TO_NUMBER}") if before else None
        self._after = re.compile(f"{_FROM_COUNTER}(?:{'|'.join(after.split())})") if after else None

    def found(self, text: str, start: int, end: int) -> bool:
        if self._after and self._after.match(text, end):
            return True
        return bool(self._before and self._before.search(text, max(0, start - _REACH), start))


class Senses:
    """`doubt` holds words that go with either meaning. Without any cue, a number is read as `otherwise` says."""

    def __init__(
        self, otherwise: Systems, sino: Cues | None = None, native: Cues | None = None, doubt: Cues | None = None
    ) -> None:
        self._otherwise = otherwise
        self._cues = [(cues, systems) for cues, systems in ((sino, SINO), (native, NATIVE), (doubt, BOTH)) if cues]

    def resolve(self, text: str, start: int, end: int) -> Systems:
        """The systems that fit the number at `start`, whose counter stops at `end`. Two mean that it is not plain."""
        found = [systems for cues, systems in self._cues if cues.found(text, start, end)]
        if len(found) > 1:
            return BOTH
        return found[0] if found else self._otherwise


SENSES = {
    # number three, or three times
    "번": Senses(
        BOTH,
        sino=Cues(
            before=rf"{_ORDINAL} 번호 번호표 순번 내선 대기표",
            after=r"""
                창구 출구 출입구 입구 진료실 검사실 상담실 촬영실 채혈실 치료실 수술실 대기실 병실 방(?![문법지])
                침대 병상 버스 게이트 탑승구 승강장 플랫폼 좌석 자리 테이블 문제(?!가) 문항 항목 버튼 채널 트랙
                국도 도로 고객 손님 환자 선수 타자 엘리베이터 승강기 사물함 보관함 기계 부스 라인 카운터 계산대
                번호 요추 경추 척추 (?<=으로\s)(?:가|오|들어|연결|이동) (?<=을\s)(?:누르|눌러|선택)
            """,
        ),
        native=Cues(
            before=r"하루에? 이틀에? 매일 매주 매달 매년 일주일 \b주 \b월 \b연 달에 년에 주에 일에 시간에 벌써 적어도",
            after=r"""
                씩 더(?![운위]) 정도 쯤 반복 연속 나눠 나누 복용 드세 드시 드십 드셔 먹 바르 발라 맞았 만에
                흔들 헹구 헹궈 씻 (?:접종|방문|소독|양치|투여)[하해했합받] 이나(?!\s?\d)
            """,
        ),
    ),
    # three minutes, or three people
    "분": Senses(
        BOTH,
        sino=Cues(
            before=r"[\d한두세네섯곱덟홉열]\s?시 시간 식후 식전 도보 걸어서",
            after=r"""
                동안 간(?!호) 후 뒤 전(?![부화원]) 이내 내(?![원과]) 안에(?!\s?계) 만에 마다 째
                거리 걸[리려립릴렸] 소요 늦 일찍 지나 지났
                지연 기다 쉬 휴식 끓 \d+\s?초 의\s?[\d일이삼사오육칠팔구십](?![가-힣]{4})
                (?<=\d[05]분)(?![이은]\s|이서|께|\s?(?:모두|더\s?계|계[십셔신]|오[셨신]))
            """,
        ),
        native=Cues(
            before="보호자분? 환자 손님 고객 일행 성인 어른 어르신 대기자 인원",
            after="이서 께 모두 계[십신] 오[셨신] 일행 동반 동행 모시 모셔",
        ),
        doubt=Cues(before="앞에"),
    ),
    # in one's twenties, the big three, three to one; or three cars
    "대": Senses(
        BOTH,
        sino=Cues(
            before=rf"{_ORDINAL} 나이 연령 세계",
            after=r"""
                \d 초반 중반 후반 남성 여성 남자 여자 청년 직장인 환자 질환 질병 보험 요소 원칙 영양소 기업 대통령 국회
            """,
        ),
        native=Cues(
            before="차 차량 버스 택시 트럭 자전거 휠체어 컴퓨터 노트북 기계 기기 장비 엘리베이터 승강기 주사 담배 침대",
            after="맞[으아았고] 놓 주차 피우 피워 운행 설치",
        ),
    ),
    # chapter three, or three sheets
    "장": Senses(
        NATIVE,
        sino=Cues(before=rf"{_ORDINAL} 약관 복음 창세기 찬송가", after=r"\d+\s?[절조항]"),
        doubt=Cues(before="책의? 교재의? 교과서의?", after="펴 읽 참고 참조 보세요 내용 에서 부터 에\\s?나"),
    ),
    # volume three, or three books
    "권": Senses(NATIVE, sino=Cues(before=_ORDINAL, after=r"\d+\s?[호장쪽]"), doubt=Cues("시리즈", "에서 부터")),
    # the third floor, or three floors
    "층": Senses(
        SINO, native=Cues(after=r"더\s?(?:올라|내려|위|아래) 씩"), doubt=Cues(after="위(?!치) 아래 올라 내려")
    ),
    # building three, or three buildings
    "동": Senses(SINO, doubt=Cues(before="건물 천막 텐트 비닐하우스", after="씩")),
    # three points, or three paintings
    "점": Senses(SINO, doubt=Cues(before="그림 작품 유물 고기 물품", after="전시 기증")),
}
