"""Counters with two meanings, one for each kind of number, and the words nearby that tell them apart.

A wrong guess blames a voice for a right reading, and accepting both readings hides a wrong one. So each counter takes
its usual meaning unless the sentence hints at the other. Each cue is a regular expression, and spaces separate cues.
"""

from kolisten.evaluation.scoring.korean.counters import BOTH, BOTH_NATIVE_FIRST, NATIVE, SINO
from kolisten.evaluation.scoring.korean.cues import Cues, Senses

_ORDINAL = r"\b제"

# A number with 번 is a name before a noun, and a count before a verb.
_NUMBERED_THINGS = """
    창구 출구 출입구 입구 방(?![문법지]) 침대 병상 버스 게이트 탑승구 승강장 플랫폼 좌석 자리 테이블 문제(?!가)
    문항 항목 버튼 채널 트랙 국도 도로 고객 손님 환자 선수 타자 엘리베이터 승강기 사물함 보관함 기계 부스 라인
    카운터 계산대 번호 요추 경추 척추 대기표 건물 노선 정류장 객차 칸 레인 홀 후보 마을버스
    약국 의자 문(?=으로|[을이은]) 고속도로 지방도 교향곡 협주곡 소나타 염색체 아이언 참가자 주자 선택지 예제 선로
    지하철 전철 열차 차량 질문 학생 유니폼 그림 지문 사진 파일 공(?=[을이은]) 상자 열쇠 코트 병실 구역 차선 우드
"""
_ROOM = r"(?!화장실|순서|처방|지시|차례|설명)[가-힣]{2,4}[실소대관](?=으?로|에서|입니|이에|예요|[은는을를]|\s앞)"
_VERB = r"[가-힣]*(?:(?<!이)세요|십시오|(?<!입)니다|[어아]요|[해했])"
_AFTER_OBJECT = r"(?:(?<=[을를]\s\d번\s)|(?<=[을를]\s\d\d번\s))"
# These verbs take a name as readily as a count, as in 1번 선택하세요.
_OF_EITHER = (
    "선택|준비|입력|이용|사용|확인|호출|연결|도착|출발|대기|입장|접수|예약|탑승|클릭|터치|참[고조]|운행|작성|담당"
)
_DOING = rf"(?:(?<=번\s)|(?<=번만\s))(?!{_OF_EITHER})[가-힣]*(?:하[세십셨]|합니|했|해[요\s])"

_TIME_PASSING = (
    r"(?:(?:조금|좀|채|더)\s)?(?:넘[는었어게기겨]|늦|안\s[되됐돼걸남]|흘[러렀]|흐[르른]|지[나났]|걸[리려렸])"
)
# 분 counts people only politely, so a sentence that does so names such people or has an honorific verb.
_RESPECTED = r"""
    님 (?<![\d\s대부충기구성신수])분[들이은을께] 께 환자 보호자 고객 어르신 어른 성인 노인 일행 인원 대기자 승객 회원
    직원 의사 간호사 교수 강사 전문가 위원 가족 남[성자] 여[성자] [가-힣]{2}[자객](?=[은는이가]?\s\d) 할머니 할아버지
    예약 추첨 선착순 정원 (?<![가-힣])몇\s?분
"""
_HONORIFIC = r"""
    셨 셔 십니 (?<=[으하오가계이주되보])[신실시](?![간계작험장청내외오]) 분[이은]\s.*(?:세요|십시오)
    (?:[오계이타서가]|앉으|일어나)(?:세요|십시오)
"""
_BOOKS = "책의? 교재의? 교과서의? 소설의? 논문의? 성경 경전 문제집의? 참고서의? 헌법 [민형상]법 매뉴얼의?"
_MACHINES = """
    차 차량 버스 택시 트럭 자전거 휠체어 컴퓨터 노트북 기계 기기 장비 엘리베이터 승강기 주사 담배 침대
    오토바이 [가-힣]{2}기 에어컨 냉장고 텔레비전 TV 모니터 프린터 카메라 피아노 폰 드론 로봇 서버 태블릿
"""
_PIECES_OF_FOOD = "마늘 생강 사과 배 귤 오렌지 레몬 수박 참외 멜론 빵 토스트 피자 케이크 치즈 김치 두부 떡 과일 쿠키"


SENSES = {
    # number three, or three times
    "번": Senses(
        BOTH,
        sino=Cues(
            before=rf"{_ORDINAL} 번호 번호표 순번 내선 대기표 답 보기 기호 순서 채널 교향곡 협주곡 국도 문제(?=\s$)",
            after=rf"""
                {_NUMBERED_THINGS} {_ROOM} 진료실 검사실 상담실 촬영실 채혈실 치료실 수술실 대기실 병실
                (?:수납|접수|안내|예약|발권|매표)\s(?:창구|데스크|기계)
                (?<=으로\s)(?:가|오|들어|연결|이동)
                (?<=을\s)(?:누르|누릅|눌[러렀]|선택|고르|골[라랐]|찍|타[면고세시]|풀[어었고]|보세)
                (?<=번)(?:에서(?!\s?\d)|[이은]\s(?:정답|답|맞|틀)|에\s(?:표시|체크|투표)|부터\s\d+번까지)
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
                (?<=번)(?:도\s(?:안|못|없|넘)|밖에|꼴)
                (?<=번\s)(?:봤|갔|만[났나]|읽|다녀|넘게|떨어[졌지]|넘어[졌지]|바[꿨뀌]|[가와해]\s?[봤본])
            """,
        ),
    ),
    # three minutes, or three people
    "분": Senses(
        SINO,
        sino=Cues(
            before=r"""
                [\d한두세네섯곱덟홉열]\s?시 시간 식후 식전 도보 걸어서 \b약 [전후]반 발표 영상 노래 길이 간격
                (?:종료|시작|도착|출발|마감|역)까지
            """,
            after=rf"""
                동안 간(?!호) 후 뒤 전(?![부화원]) 이내 내(?![원과]) 안에(?!\s?계) 만에 마다 째
                거리 걸[리려립릴렸] 소요 늦 일찍 지나 지났
                누르 눌러 양치 걷 걸으 운동 데[우워] 돌[리려] 익[히혀] 삶 담[그가] 문[지질] 찜질 헹[구궈] 씻
                하세요 참[으아] 이면\s(?:끝|충분) 간격 에\s\d
                느[리려립] 빠[르른릅] 빨[라리] 짜리 단위 지각
                {_TIME_PASSING} (?<=분)(?:이나|밖에)\s(?:{_TIME_PASSING}|기다)
                (?<=분)[이도]\s{_TIME_PASSING}(?![가-힣]*[셨십신세])
                지연 기다 쉬 휴식 끓 \d+\s?초 의\s?[\d일이삼사오육칠팔구십](?![가-힣]{{4}})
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
        hint=Cues(
            after=r"""
                (?<=분)(?:이\s|이?요|입니다|이에요|에게|한테|의\s) 남[았아으은] 중 다\b 예약 참[석가여] 초[대청]
                더\s?(?:[받있필앉타태들]|추가) 입장 방문 탑승 신청 당첨 선[정발] 뽑 모집 추가 자리 식사 왔 오[고는기]
            """,
            anywhere=f"{_RESPECTED} {_HONORIFIC}",
        ),
    ),
    # in one's twenties, the big three, three to one; or three cars
    "대": Senses(
        BOTH,
        sino=Cues(
            before=rf"{_ORDINAL} 나이 연령 세계",
            after=r"""
                \d 째 초반 중반 후반 남성 여성 남자 여자 청년 직장인 환자 질환 질병 보험 요소 원칙 영양소 기업 대통령
                국회
                (?<=\b[1-9]0대\s)(?:이상|이하|가장|주부|부부|어르신|노인|고객|학생|청소년) (?<=\b[1-9]0대)부터
                (?<=\b[1-9]0대)(?:이?다|였|예요|입니|들|처럼|\s?때|\s?시절|로\s보|[에가]\s(?:들어[서섰선]|접어|되|된|됐))
                (?<=\b[1-9]0대\s)(?:후배|젊은|사람|아들|딸|소[년녀]|할|아[저주]|엄마|아빠|부모|중년|유권자|소비자)
            """,
        ),
        native=Cues(
            before=_MACHINES,
            after=r"맞[으아았고] 놓 주차 피우 피워 운행 설치 (?<=\b[1-9]대)를(?!\s이[어은])",
        ),
    ),
    # chapter three, or three sheets
    "장": Senses(
        NATIVE,
        sino=Cues(
            before=rf"{_ORDINAL} 약관 복음 창세기 출애굽기 [전후]서 찬송가 \d막 범위 진도 {_BOOKS}",
            after=r"""
                \d+\s?[절조항] 의\s(?:제목|주제|요약) 연습\s?문제 공부 배[우워웠울] [복예]습
                (?:(?<=^\d장을\s)|(?<=^\d\d장을\s))[펴펼]
                에서는?\s(?:\S+\s){0,2}(?:다[루룬룹뤘]|배[우운웁웠]|설명|살펴)
            """,
        ),
        native=Cues(before="서류 사진 종이 티켓 표 영수증 처방전 파스 수건 카드 지폐 이불 담요"),
        hint=Cues(before="보고서 설명서", after=r"펴 펼 읽 참고 참조 보세요 내용 에서 부터 까지 에\s?나"),
        doubt=Cues(after=r"읽 넘[기겨겼] (?:이\s)?[찢뜯] 복사 인쇄 풀 [쓰써썼] 씩 분량 짜리 남[았아은]"),
    ),
    # volume three, or three books
    "권": Senses(
        BOTH_NATIVE_FIRST,
        sino=Cues(
            before=rf"{_ORDINAL} \d권[과,]",
            after=r"""
                \d+\s?(?:[호장쪽]|페이지) 분립 에서?[는도]?\s?(?:나[오온옵와왔]|등장|실[려린렸]|수록|이어|밝혀|처음)
                (?:의\s)?(?:첫|끝(?![내냈까])|마지막|[초중후]반|결말|서문|[앞뒷]부분|서두|표지|줄거리|주인공)
                (?<=권)(?:에(?![서는도]|\s?\d|\s?[가-힣]*[백천만]\s?원|\s(?:[달불이]|걸쳐))|부터)
                (?<=권)[과,]\s\d+권
            """,
        ),
        native=Cues(
            before=r"(?:책|도서|노트|잡지|사전|수첩|앨범)[을를도]? 하루에? [달주년일]에 매[일주달년] \b총 모두",
            after=r"""
                씩 이나(?!\s?\d) 넘[게는] 밖에 의\s(?:책|도서|소설|시집|공책) (?<=이상\s) (?<=정도\s)
                (?:(?<=권\s)|(?<=권을\s))(?:빌[리려렸릴]|샀|사[서고]|주세|주문|대출|반납|더)
            """,
        ),
    ),
    # page three, or three pieces
    "쪽": Senses(
        SINO,
        native=Cues(
            before=" ".join(f"{food}[을를]?" for food in _PIECES_OF_FOOD.split()),
            after=r"(?<=으로\s)(?:나[누눠눴]|쪼[개갰]|[갈잘]라|자르) 넣 먹 드[세셨시] 다[지져진] 썰",
        ),
        hint=Cues(
            before="하루에? 매일 총 모두",
            after=r"""
                씩 짜리 분량 남[았아은] 더 다\b 모두 이나 밖에 이?\s?넘
                (?<!을\s)(?:읽|[쓰써썼]|풀) (?<=정도\s) (?<=이상\s)
            """,
        ),
    ),
    # part one, or one copy
    "부": Senses(
        BOTH_NATIVE_FIRST,
        sino=Cues(before=_ORDINAL, after=r"(?:가\s)?(?:끝|시작) 에서 리그 행사 예배 공연 순서 방송"),
    ),
    # the second film of a series, or two films
    "편": Senses(BOTH_NATIVE_FIRST, sino=Cues(before=_ORDINAL, after="에서 보다"), native=Cues(after="씩 이나 의")),
    # the third dan or gear, or three bunches
    "단": Senses(
        BOTH,
        sino=Cues(before="태권도 유도 검도 합기도 바둑 기어를? 구구단", after="기어 변속 서랍 케이크 우산 고음"),
        native=Cues(before="파 시금치 부추 미나리 열무 장작"),
    ),
    # the second album, or two households
    "집": Senses(BOTH, sino=Cues(before=f"{_ORDINAL} 정규 미니 솔로", after="앨범 음반 타이틀 수록 발매 활동")),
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
