"""Counters with two meanings, one for each kind of number, and the words nearby that tell them apart.

A wrong guess would blame a voice for a right reading, so only plain cues decide. Each cue is a regular expression.
"""

import re

from evaluation.scoring.korean.counters import BOTH, NATIVE, SINO, Systems

_REACH = 16  # characters before the number
_UP_TO_NUMBER = r"[은는이가]? ?(?:(?:최대|최소|약|총|딱|모두) ?)?(?:\d+\S? ?(?:[~,-]|에서) ?)?$"
_FROM_COUNTER = "(?: ?정도| ?이상|가량|쯤|만|을|를|으로)? ?"
_ORDINAL = r"\b제"

# A number with 번 is a name before a noun, and a count before a verb.
_NUMBERED_THINGS = """
    창구 출구 출입구 입구 방(?![문법지]) 침대 병상 버스 게이트 탑승구 승강장 플랫폼 좌석 자리 테이블 문제(?!가)
    문항 항목 버튼 채널 트랙 국도 도로 고객 손님 환자 선수 타자 엘리베이터 승강기 사물함 보관함 기계 부스 라인
    카운터 계산대 번호 요추 경추 척추 대기표 건물 노선 정류장 객차 칸 레인 홀 후보 마을버스
    약국 의자 문(?=으로|[을이은])
"""
_ROOM = r"(?!화장실|순서|처방|지시|차례|설명)[가-힣]{2,4}[실소대관](?=으?로|에서|입니|이에|예요|[은는을를]|\s앞)"
_VERB = r"[가-힣]*(?:(?<!이)세요|십시오|(?<!입)니다|[어아]요|[해했])"
_AFTER_OBJECT = r"(?:(?<=[을를]\s\d번\s)|(?<=[을를]\s\d\d번\s))"
# These take a name as readily as a count: 1번 선택하세요.
_OF_EITHER = (
    "선택|준비|입력|이용|사용|확인|호출|연결|도착|출발|대기|입장|접수|예약|탑승|클릭|터치|참[고조]|운행|작성|담당"
)
_DOING = rf"(?:(?<=번\s)|(?<=번만\s))(?!{_OF_EITHER})[가-힣]*(?:하[세십셨]|합니|했|해[요\s])"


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
        self._cues = sino or Cues(), native or Cues(), doubt or Cues()

    def resolve(self, text: str, start: int, end: int) -> Systems:
        """The systems that fit the number at `start`, whose counter stops at `end`. Two mean that it is not plain."""
        sino, native, doubt = self._cues
        if native.found(text, start, end):
            return BOTH if sino.found(text, start, end) else NATIVE
        if doubt.found(text, start, end):
            return BOTH
        return SINO if sino.found(text, start, end) else self._otherwise


SENSES = {
    # number three, or three times
    "번": Senses(
        BOTH,
        sino=Cues(
            before=rf"{_ORDINAL} 번호 번호표 순번 내선 대기표 답 보기 기호 순서",
            after=rf"""
                {_NUMBERED_THINGS} {_ROOM} 진료실 검사실 상담실 촬영실 채혈실 치료실 수술실 대기실 병실
                (?:수납|접수|안내|예약|발권|매표)\s(?:창구|데스크|기계)
                (?<=으로\s)(?:가|오|들어|연결|이동) (?<=을\s)(?:누르|눌러|선택)
            """,
        ),
        native=Cues(
            before=r"""
                하루에? 이틀에? 매일 매주 매달 매년 일주일 \b주 \b월 \b연 달에 년에 주에 일에 시간에
                벌써 적어도 \b총
            """,
            after=rf"""
                {_AFTER_OBJECT}{_VERB} {_DOING} 에\s걸쳐 깼 깨 넣 뿌[리려] 두드 말씀드
                숨 크게 깊[게이] 가볍게 세게
                씩 더(?![운위]) 정도 쯤 반복 연속 나눠 나누 복용 드세 드시 드십 드셔 먹 바르 발라 맞았 만에
                흔들 헹구 헹궈 씻 (?:접종|방문|소독|양치|투여)[하해했합받] 이나(?!\s?\d)
            """,
        ),
    ),
    # three minutes, or three people
    "분": Senses(
        BOTH,
        sino=Cues(
            before=r"[\d한두세네섯곱덟홉열]\s?시 시간 식후 식전 도보 걸어서 \b약",
            after=r"""
                동안 간(?!호) 후 뒤 전(?![부화원]) 이내 내(?![원과]) 안에(?!\s?계) 만에 마다 째
                거리 걸[리려립릴렸] 소요 늦 일찍 지나 지났
                누르 눌러 양치 걷 걸으 운동 데[우워] 돌[리려] 익[히혀] 삶 담[그가] 문[지질] 찜질 헹[구궈] 씻
                하세요 참[으아] 이면\s(?:끝|충분) 간격 에\s\d
                지연 기다 쉬 휴식 끓 \d+\s?초 의\s?[\d일이삼사오육칠팔구십](?![가-힣]{4})
                (?<=\d[05]분)(?![이은]\s|이서|께|\s?(?:모두|더\s?계|계[십셔신]|오[셨신]))
            """,
        ),
        native=Cues(
            before=r"보호자분? 환자 손님 고객 일행 성인 어른 어르신 대기자 인원 \s분",
            after=r"""
                이서 께 모두 다\s 함께 계[십신] 오[셨신] 일행 동반 동행 모시 모셔
                이\s(?:계|오[세십셨신]|들어오|기다리|대기)
            """,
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
                (?<=\b[1-9]0대\s)(?:이상|이하|가장|주부|부부|어르신|노인|고객|학생|청소년) (?<=\b[1-9]0대)부터
            """,
        ),
        native=Cues(
            before="차 차량 버스 택시 트럭 자전거 휠체어 컴퓨터 노트북 기계 기기 장비 엘리베이터 승강기 주사 담배 침대",
            after=r"맞[으아았고] 놓 주차 피우 피워 운행 설치 (?<=\b[1-9]대)를(?!\s이[어은])",
        ),
    ),
    # chapter three, or three sheets
    "장": Senses(
        NATIVE,
        sino=Cues(before=rf"{_ORDINAL} 약관 복음 창세기 찬송가", after=r"\d+\s?[절조항]"),
        native=Cues(before="서류 사진 종이 티켓 표 영수증 처방전 파스 수건"),
        doubt=Cues(before="책의? 교재의? 교과서의?", after="펴 읽 참고 참조 보세요 내용 에서 부터 에\\s?나"),
    ),
    # volume three, or three books
    "권": Senses(NATIVE, sino=Cues(before=_ORDINAL, after=r"\d+\s?[호장쪽]"), doubt=Cues("시리즈", "에서 부터")),
    # the third floor, or three floors
    "층": Senses(
        SINO,
        native=Cues(after=r"더\s?(?:올라|내려|위|아래) 씩"),
        doubt=Cues(after=r"(?<!으로)(?<!으로\s)(?:위(?!치)|아래|올라|내려)"),
    ),
    # building three, or three buildings
    "동": Senses(SINO, doubt=Cues(before="건물 천막 텐트 비닐하우스", after="씩")),
    # three points, or three paintings
    "점": Senses(SINO, doubt=Cues(before="그림 작품 유물 고기 물품", after="전시 기증")),
    # the second term, or two terms
    **dict.fromkeys(
        ("학기", "단계", "등급", "페이지", "시즌"),
        Senses(
            SINO, doubt=Cues(after=r"씩 더 남 동안 연속 만에 (?<!으로\s)(?:낮|높|[올오][라랐려리르]|내[려렸리]|떨어)")
        ),
    ),
}
