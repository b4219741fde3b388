"""Which numbers each counter takes. The longest counter that follows a number decides: 개월 before 개."""

import re

from kolisten.evaluation.scoring.korean.numerals import NumberSystem
from kolisten.evaluation.scoring.lattice import Choices

Systems = tuple[NumberSystem, ...]

SINO: Systems = (NumberSystem.SINO,)
NATIVE: Systems = (NumberSystem.NATIVE,)
BOTH: Systems = (NumberSystem.SINO, NumberSystem.NATIVE)
BOTH_NATIVE_FIRST: Systems = (NumberSystem.NATIVE, NumberSystem.SINO)
SCALES = "십백천만억조경"

# An underscore stands for a space. Counters with two meanings are in senses.py.
_TABLE = {
    SINO: f"""
        {" ".join(SCALES)} 여
        년 년대 년도 년생 개년 월 개월 일 초 세 세기 분기 주년 주기 주차 박 교시 학년 학번 학점
        원 달러 엔 유로 위안 파운드 센트 퍼센트 프로 포인트 할
        도 미터 센티 센치 밀리 미리 킬로 키로 그램 그람 리터 시시 씨씨 톤 인치 마일 칼로리 마이크로 데시벨
        기가 메가 바이트 볼트 와트 헤르츠 단위 배속 배수
        회 회차 차 차선 차로 호 호실 호선 호기 호점 번지 번길 번가 병동 병실 병상 구역 권역 진료실 터미널
        인 인분 인실 인용 인승 개국 개소 개사 등 급 위 순위 기 형 종 류 항 절 과 학과 면
        분위 채널 라운드 승 패 루 교대 반 등분 중 륜 성급 차원 세대주
        남 녀 남매 형제 자매 범 심 선 총사 관왕 연승 연패 연속 인조 인칭 중주 중창 각형 면체 진법 부작 악장 막 화 탄
        군 사단 연대 대대 중대 소대 호봉 지망 쿼터 이닝 루타 타수 안타 타점 득점 실점 무 국 색 원색 원칙 요소 계명
        촌 강 열 행
        암페어 옴 펜스 헥타르 피트 야드 온스 갤런 캐럿 비트
    """,
    NATIVE: """
        시 시간 달 해 살 명 사람 마리 개 가지 군데 곳 번째 째 차례 배
        알 잔 병 컵 그릇 공기 접시 숟가락 숟갈 스푼 큰술 작은술 방울 모금 끼 조각 봉 봉지 봉투 상자 갑 개비
        벌 켤레 자루 송이 그루 포기 국자 화분 다발 묶음 쌍 채 척 칸 줄 판 모 줌 톨 통 방 바늘
        걸음 바퀴 정거장 글자 자리 마디 곡 문장 겹 뼘 식구 박스 캔 팩 문제 종류
        짝 첩 입 손 눈 술 땀 닢 푼 냥 폭 롤 컷 뿌리 토막 덩이 덩어리 움큼 꼬집 가닥 가마니 다스
    """,
    BOTH_NATIVE_FIRST: """
        정 포 캡슐 세트 팀 건 과목 경기 게임 블록 코스 타임 골 표 자 발 가구
    """,
    BOTH: "주 주일 주간 평 매 석 세대 문항 종목 필 근 돈 량 타 관 되 말 개_국어 개국어",
    (NumberSystem.ENGLISH, *BOTH): "아웃 스트라이크 볼 룸 샷 스타",
}
COUNTERS: dict[str, Systems] = {
    counter.replace("_", " "): systems for systems, row in _TABLE.items() for counter in row.split()
}

# Large counts are said both ways: 서른 명 and 삼십 명, but never 십이 명.
SINO_TOO_FROM = 20
SINO_TOO_FROM_BY_COUNTER = {"시": 13, "배": 10, "살": 100}
# Only a few weeks are counted natively: 두 주, but 임신 십이 주.
NATIVE_UP_TO = {"주": 4, "주일": 4, "주간": 4}

# Readings that replace the regular one for a number and its counter, such as 유월 for 6월.
IRREGULAR: dict[tuple[int, str], Choices] = {
    (6, "월"): ("유",),
    (10, "월"): ("시",),
    (1, "번째"): ("첫",),
    (1, "째"): ("첫",),
    (2, "째"): ("둘",),
    (3, "째"): ("셋",),
    (4, "째"): ("넷",),
    **{(tens + 3, "째"): (word + "셋",) for tens, word in ((10, "열"), (20, "스물"))},
    **{(tens + 4, "째"): (word + "넷",) for tens, word in ((10, "열"), (20, "스물"))},
    **{(1, scale): ("", "일") for scale in "십백천만"},
    (1, "억"): ("일", ""),
}

# Some counters also take older forms of 3 and 4: 석 달 beside 세 달, and 넉 잔 beside 네 잔.
OLDER_FORMS = {3: "석", 4: "넉"}
TAKE_OLDER_FORMS = {"달", "잔", "장", "대", "자", "줄"}

# A long number before these counters is a label, so it may be read digit by digit: 705호 is 칠공오 호.
LABELS = {"호", "호실", "번", "번지", "동", "편", "학번", "년생"}

# A year of two digits may be read digit by digit before these: 85년생 is 팔오 년생, and 88 올림픽 is 팔팔 올림픽.
AFTER_SHORT_YEAR = (
    " ?(?:년 ?[생식형산]|학?년도(?! (?:넘|안|더|못|채))|년 ?[0-9]+월|학번|시즌)"
    "|(?: [가-힣]{2,4})? ?(?:올림픽|월드컵|아시안|엑스포)"
    "|(?<=[04-9][0-9])년(?!이?나? ?(?:동안|간|만|째|전|후|뒤|넘|이상|가까이|[된되됐]|걸|지[나난났]))"  # not a duration
)

# These are also particles or forms of the copula, as in 코로나19도 and 1234인가요.
ALSO_PARTICLES = {"과", "도", "만", "인", "일", "면", "여", "등"}

# Neighbouring numbers that fuse in a range: 3~4개 is 서너 개.
FUSED_RANGES: dict[tuple[NumberSystem, int], Choices] = {
    (NumberSystem.NATIVE, 2): ("두어",),
    (NumberSystem.NATIVE, 3): ("서너",),
    (NumberSystem.NATIVE, 4): ("너덧", "네댓", "너댓"),
    (NumberSystem.NATIVE, 5): ("대여섯",),
    (NumberSystem.NATIVE, 6): ("예닐곱",),
    (NumberSystem.NATIVE, 7): ("일고여덟",),
    (NumberSystem.SINO, 5): ("오륙",),
}

# The first syllables of particles and of forms of the copula.
PARTICLES = (
    "이|가|은|는|을|를|의|에|엔|와|과|도|만|로|으로|랑|하고|부터|까지|보다|처럼|마다|밖에|뿐|조차|나|라|든|께|한테"
    "|요|예|였|여서|입|인|일|임|면|다|죠|네|야|고|지|니|거든|잖|랍|래|란|던|며|냐|군|구나|세요|십니"
)
# Whole particles and forms of the copula, up to the end of a word.
ENDING = (
    "(?:이|가|은|는|을|를|의|에서?|에게|엔|와|과|도|만|으?로|랑|하고|부터|까지|보다|처럼|마다|밖에|뿐|나|씩|쯤|짜리|요){0,3}"
    "(?:(?:입니|이[에었라고면야죠다지니네세십거잖며]|예요|였|인[가데지]|일까|라[고서면])[가-힣]*)?(?![가-힣])"
)
# Other endings that may be joined to a counter. Before anything else, the counter may just start another word.
SUFFIXES = (
    "씩|쯤|째|짜리|당|간|분|치|어치|가량|경|께|정도|남짓|동안|반|전|후|뒤|내|더|중|여|꼴|차|용|형|대|생|미만|초과|말"
    "|들이|배기|넘|남|있|없|드[세시십셔릴]|주[세시십]|먹|걸[리려립]|해[요주]|했|하[세시십면]|되|됐|됩"
)
WORD_ENDS = re.compile(f"(?![가-힣])|{PARTICLES}|{SUFFIXES}")
# Words that only start like a counter, such as the copula, 주세요, 부터 and 남았어요.
NOT_COUNTERS = (
    "인가(?![구족])|인[데지]|일까(?!지)|여[서요]|입니|주[세십]|부터"
    f"|(?!남매|국자)[남녀범심선막화탄군무국색촌강열행](?!{WORD_ENDS.pattern})"
)

# A number after one of these words is an amount, so it is neither a code nor a date.
MEASURES = (
    "혈[당압]|수치|맥박|체[중온]|몸무게|키|시력|[농온습속]도|지수|점수"
    "|합계|총|평균|[금총잔]액|값|가격|요금|비용|길이|무게"
)
