"""Counters with two meanings, one for each kind of number, and the words nearby that tell them apart."""

import re
from dataclasses import dataclass

from evaluation.scoring.counters import BOTH, BOTH_NATIVE_FIRST, NATIVE, SINO, Systems

_REACH = 16  # characters on either side
_PARTICLE = "(?:은|는|이|가|을|를|에|에는|에서|도|만|의)? ?"
_ABOUT = "(?:최대 ?|최소 ?|약 ?|총 ?|딱 ?|모두 ?)?"
_RANGE_START = r"(?:\d+\S? ?(?:[~,-]|에서) ?)?"


@dataclass(frozen=True, slots=True)
class Cues:
    before: re.Pattern[str]
    after: re.Pattern[str]

    def found(self, text: str, start: int, end: int) -> bool:
        return bool(self.after.match(text, end) or self.before.search(text, max(0, start - _REACH), start))


def _cues(before: str, after: str) -> Cues:
    """Words that come before the number and after the counter. A particle may stand between."""
    return Cues(
        re.compile(f"(?:{'|'.join(before.split()) or '(?!)'}){_PARTICLE}{_ABOUT}{_RANGE_START}$"),
        re.compile(f"{_PARTICLE}(?:{'|'.join(after.split())})"),
    )


@dataclass(frozen=True, slots=True)
class Senses:
    sino: Cues
    native: Cues
    otherwise: Systems  # with no cue
    sino_from: int = 100  # from here on, the native meaning needs a cue

    def resolve(self, number: int, text: str, start: int, end: int) -> Systems:
        """The systems that fit the number at `start`, whose counter stops at `end`. Two mean that it is not plain."""
        sino, native = self.sino.found(text, start, end), self.native.found(text, start, end)
        if sino != native:
            return SINO if sino else NATIVE
        if sino:
            return BOTH
        return SINO if number >= self.sino_from else self.otherwise


_ORDINAL = r"\b제"

SENSES = {
    # number three, or three times
    "번": Senses(
        sino=_cues(
            rf"{_ORDINAL} 번호 번호표 순번 내선 창구 출구 대기표",
            r"""창구 출구 출입구 입구 진료실 검사실 상담실 촬영실 채혈실 치료실 수술실 병실 방(?![문법지]) 침대 병상 버스
            게이트 탑승구 승강장 플랫폼 좌석 자리 테이블 문제 문항 항목 버튼 채널 트랙 국도 도로 고객 손님 환자 선수 타자
            엘리베이터 승강기 사물함 보관함 기계 부스 라인 카운터 계산대 번호 대기실 칸 줄(?![이여]) 요추 경추 척추 으로
            (?<=을\s)(?:누르|눌러|선택)""",
        ),
        native=_cues(
            r"하루 이틀 매일 매주 매달 매년 일주일 \b주 \b월 \b연 달에 년에 주에 일에 시간에 \d일 벌써 적어도",
            r"""씩 더(?![운위]) 이상 이하 정도 쯤 반복 연속 나눠 나누 복용 드세 드시 드십 드셔 먹 바르 발라 맞으 맞아 맞았
            이나 만에 중 걸쳐 접종 방문 흔들 헹구 헹궈 씻 소독 양치 투여""",
        ),
        otherwise=BOTH,
        sino_from=21,
    ),
    # three minutes, or three people
    "분": Senses(
        sino=_cues(
            r"[\d\s가-힣]시 시간 식후 식전 도보 걸어서",
            r"""동안 간(?!호) 후 뒤 전 이내 내(?![원과]) 안에 만에 마다 째 거리 걸[리려립릴렸] 소요 남았 늦 일찍 지나 지났 지연
            기다 대기 쉬 휴식 끓 \d+\s?초 (?<=분)의\s?[\d일이삼사오육칠팔구십](?![가-힣]{3})""",
        ),
        native=_cues(
            "보호자 보호자분 환자 환자분 손님 고객 고객님 어르신 선생님 일행 가족 성인 어른 대기자 인원",
            "이서 께 모두 다\\b 계[시세십셔신셨] 오셨 오신 일행 동반 동행 모시 모셔",
        ),
        otherwise=BOTH,
        sino_from=5,
    ),
    # in one's twenties, the big three, three to one; or three cars
    "대": Senses(
        sino=_cues(
            rf"{_ORDINAL} 나이 연령 세계",
            r"""\d 초반 중반 후반 남성 여성 남자 여자 청년 직장인 환자 질환 질병 보험 요소 원칙 영양소 암\b 기업 대통령
            국회 째 독자""",
        ),
        native=_cues(
            "차 차량 버스 택시 트럭 자전거 휠체어 컴퓨터 노트북 기계 기기 장비 엘리베이터 승강기 전화 폰 주사 담배 침대",
            "맞 놓 주차 피우 피워 운행 설치",
        ),
        otherwise=BOTH,
    ),
    # chapter three, or three sheets
    "장": Senses(
        sino=_cues(
            rf"{_ORDINAL} 책 교재 교과서 약관 복음 창세기 찬송가", r"\d+\s?[절조항] (?<=에서\s)(?:다루|다룬|설명)"
        ),
        native=_cues("", "씩"),
        otherwise=NATIVE,
    ),
    # volume three, or three books
    "권": Senses(sino=_cues(f"{_ORDINAL} 시리즈", r"\d+\s?[호장쪽]"), native=_cues("", "씩"), otherwise=NATIVE),
    # the third floor, or three floors
    "층": Senses(
        sino=_cues("지하 지상 본관 별관 신관", r"위\b 위[로에] 아래"),
        native=_cues("", r"(?<!에\s)(?<!에서\s)더\s?(?:올라|내려|위|아래) 씩 위\b 위[로에] 아래"),
        otherwise=SINO,
    ),
    # building three, or three buildings
    "동": Senses(sino=_cues("", r"\d"), native=_cues("건물 천막 텐트 비닐하우스", "씩"), otherwise=SINO),
    # part three, or three copies
    "부": Senses(
        sino=_cues(_ORDINAL, "순서 행사 공연 예배 리그 시작"),
        native=_cues("사본 등본 초본 서류 신문 [가-힣]서 영수증 처방전", "씩 발급 제출 복사 출력 작성 인쇄"),
        otherwise=BOTH_NATIVE_FIRST,
    ),
    # episode three, or three films
    "편": Senses(
        sino=_cues(f"{_ORDINAL} 시리즈 항공", "항공 비행기"), native=_cues("", "씩"), otherwise=BOTH_NATIVE_FIRST
    ),
}
# Three copies is said both ways: 세 부 and 삼 부.
SINO_IN_BOTH_SENSES = {"부"}
