"""How units, letters and signs are spelled in Hangul, the usual spelling first.

Keys are in lower case, except where the case tells two units apart.
"""

from kolisten.evaluation.scoring.lattice import Choices


def _table(rows: str) -> dict[str, Choices]:
    """Rows of `symbol symbol = spelling, spelling`. An underscore in a symbol stands for a space."""
    table = {}
    for row in rows.strip().splitlines():
        symbols, spellings = row.split(" = ")
        for symbol in symbols.split():
            table[symbol.replace("_", " ")] = tuple(spellings.split(", "))
    return table


UNITS = _table("""
    % = 퍼센트, 프로
    %p = 퍼센트포인트, 프로포인트
    ° = 도
    °c °_c = 도, 도씨
    $ = 달러, 불
    € = 유로
    £ = 파운드
    ₩ = 원
    °f = 도 에프, 도 화씨
    μg ug mcg = 마이크로그램, 마이크로그람
    ng = 나노그램
    mg = 밀리그램, 밀리그람, 미리그램, 미리그람, 밀리, 미리
    g = 그램, 그람
    kg = 킬로그램, 킬로그람, 키로그램, 키로그람, 킬로, 키로
    t = 톤
    μl = 마이크로리터
    ml = 밀리리터, 미리리터, 엠엘, 밀리, 미리
    dl = 데시리터
    l = 리터
    cc = 시시, 씨씨
    nm = 나노미터
    μm = 마이크로미터
    mm = 밀리미터, 미리미터, 밀리, 미리
    cm = 센티미터, 센치미터, 센티, 센치
    m = 미터
    km = 킬로미터, 키로미터, 킬로, 키로
    cm2 cm² = 제곱센티미터
    m2 m² = 제곱미터, 평방미터
    km2 km² = 제곱킬로미터, 평방킬로미터
    cm3 cm³ = 세제곱센티미터
    m3 m³ = 세제곱미터, 입방미터
    ha = 헥타르
    km/h = 킬로미터 퍼 아워, 킬로미터 매 시, 킬로미터, 킬로, 키로
    m/s = 미터 퍼 세크, 미터 매 초, 미터 퍼 초, 미터
    mg/dl = 밀리그램 퍼 데시리터, 밀리그램 매 데시리터
    g/dl = 그램 퍼 데시리터, 그램 매 데시리터
    mg/kg = 밀리그램 퍼 킬로그램, 밀리그램 매 킬로그램
    mg/ml = 밀리그램 퍼 밀리리터, 밀리그램 매 밀리리터
    ng/ml = 나노그램 퍼 밀리리터, 나노그램 매 밀리리터
    mmol = 밀리몰
    mmol/l = 밀리몰 퍼 리터, 밀리몰 매 리터
    mmhg = 밀리미터 에이치지, 밀리미터 수은주, 수은주 밀리미터, 밀리미터 머큐리, 엠엠에이치지
    iu = 아이유, 국제단위
    bpm = 비피엠
    ppm = 피피엠
    cal = 칼로리
    kcal = 킬로칼로리, 키로칼로리, 칼로리
    db = 데시벨
    hz = 헤르츠
    khz = 킬로헤르츠
    mhz = 메가헤르츠
    ghz = 기가헤르츠
    a = 에이, 암페어
    μa ua = 마이크로암페어
    ma = 밀리암페어, 미리암페어
    ka = 킬로암페어, 키로암페어
    ah = 암페어시, 암페어아워
    v = 볼트
    μv = 마이크로볼트
    mv = 밀리볼트, 미리볼트
    kv = 킬로볼트, 키로볼트
    ω = 옴
    kω = 킬로옴, 키로옴
    μf = 마이크로패럿
    w = 와트
    kw = 킬로와트
    mw = 메가와트, 밀리와트
    mW = 밀리와트, 미리와트
    MW = 메가와트
    gw = 기가와트
    wh = 와트시, 와트아워
    kwh = 킬로와트시, 킬로와트아워
    mah = 밀리암페어시, 밀리암페어, 밀리암페어아워
    kj = 킬로줄
    pa = 파스칼
    kpa = 킬로파스칼
    mpa = 메가파스칼
    μsv = 마이크로시버트
    μs = 마이크로초
    ns = 나노초
    kbps = 케이비피에스, 킬로비피에스
    mbps = 엠비피에스, 메가비피에스
    gbps = 지비피에스, 기가비피에스
    lx = 럭스, 룩스
    lm = 루멘
    hpa = 헥토파스칼
    msv = 밀리시버트
    ms = 밀리초, 밀리세컨드
    kb = 킬로바이트
    mb = 메가바이트, 메가
    gb = 기가바이트, 기가
    tb = 테라바이트, 테라
    sec = 초
    min = 분
    hr = 시간
    inch = 인치
    ft = 피트
    oz = 온스
    lb = 파운드
""")

# Short forms that several units share.
SHARED_SHORT_FORMS = frozenset(("밀리", "미리", "킬로", "키로"))
SHORT_FORM_CONTINUATIONS = "그램|그람|리터|미터|칼로리|바이트|와트|헤르츠|몰|초|암페어|볼트"

# Part of some units may be said first: 섭씨 삼십팔 도.
SAID_BEFORE_NUMBER = {"°c": "섭씨 ", "° c": "섭씨 ", "km/h": "시속 ", "m/s": "초속 "}

# Letters, and names that are not said letter by letter.
LETTERS = _table("""
    a = 에이
    b = 비
    c = 시, 씨
    d = 디
    e = 이
    f = 에프
    g = 지, 쥐
    h = 에이치, 에치
    i = 아이
    j = 제이
    k = 케이
    l = 엘
    m = 엠
    n = 엔
    o = 오
    p = 피
    q = 큐
    r = 알, 아르
    s = 에스, 에쓰
    t = 티
    u = 유
    v = 브이
    w = 더블유, 더블류
    x = 엑스
    y = 와이
    z = 제트, 지
    α = 알파
    β = 베타
    γ = 감마
    δ = 델타
    ε = 엡실론, 입실론
    ζ = 제타
    η = 에타
    θ = 세타, 쎄타
    ι = 요타, 이오타
    κ = 카파
    λ = 람다
    μ = 뮤, 마이크로
    ν = 뉴
    ξ = 크시, 크사이
    ο = 오미크론
    π = 파이
    ρ = 로
    σ = 시그마
    τ = 타우
    υ = 입실론, 웁실론
    φ = 피, 파이
    χ = 카이, 키
    ψ = 프시, 프사이
    ω = 오메가
    x-ray x_ray xray = 엑스레이
    wi-fi wifi = 와이파이
    e-mail email = 이메일
    covid = 코비드
    aids = 에이즈
    sars = 사스
    mers = 메르스
    pet = 펫, 페트, 피이티
    pin = 핀
    app = 앱
    ok = 오케이
    tv = 티브이, 티비
    cctv = 시시티브이, 씨씨티브이, 시시티비, 씨씨티비
    vip = 브이아이피, 비아이피
    dvd = 디브이디, 디비디
    suv = 에스유브이, 에스유비
    nasa = 나사
    nato = 나토
    fifa = 피파
    unesco = 유네스코
    unicef = 유니세프
    toeic = 토익
    toefl = 토플
    kaist = 카이스트
    k-pop kpop = 케이팝
    ph = 피에이치, 페하
    rh+ = 알에이치 플러스, 알에이치 양성
    rh- = 알에이치 마이너스, 알에이치 음성
    vs = 대, 브이에스
    a/s = 에이에스
""")

_CONSONANTS = (
    "ㄱ기역 ㄴ니은 ㄷ디귿 ㄹ리을 ㅁ미음 ㅂ비읍 ㅅ시옷 ㅇ이응 ㅈ지읒 ㅊ치읓 ㅋ키읔 ㅌ티읕 ㅍ피읖 ㅎ히읗 "
    "ㄲ쌍기역 ㄸ쌍디귿 ㅃ쌍비읍 ㅆ쌍시옷 ㅉ쌍지읒 ㄳ기역시옷 ㄵ니은지읒 ㄶ니은히읗 ㄺ리을기역 ㄻ리을미음 "
    "ㄼ리을비읍 ㄽ리을시옷 ㄾ리을티읕 ㄿ리을피읖 ㅀ리을히읗 ㅄ비읍시옷"
)
JAMO_NAMES = {entry[0]: entry[1:] for entry in _CONSONANTS.split()} | dict(
    zip("ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ", "아애야얘어에여예오와왜외요우워웨위유으의이", strict=True)
)

# The keys of a telephone.
KEYS: dict[str, Choices] = {
    "#": ("우물 정자", "우물 정", "샵", "샾", "샤프"),
    "*": ("별표", "별"),
}

# An empty spelling means that the sign may be mere punctuation.
SIGNS: dict[str, Choices] = {
    "+": ("플러스", "더하기", ""),
    "×": ("곱하기", "바이", ""),
    "x": ("곱하기", "바이", "엑스"),  # only between numbers
    "/": ("", "퍼", "매"),  # only after a unit
    "=": ("", "은", "는"),
    "÷": ("나누기",),
    "±": ("플러스 마이너스",),
    "&": ("앤", "앤드", "엔", ""),
    "#": ("", *KEYS["#"]),
    "*": ("", *KEYS["*"], "곱하기"),
}

CURRENCIES: dict[str, Choices] = {
    "₩": ("원",),
    "\\": ("원",),
    "$": ("달러", "불"),
    "€": ("유로",),
    "£": ("파운드",),
    "¥": ("엔", "위안"),
}
CENTS: dict[str, Choices] = {"$": ("센트",), "€": ("센트", "유로센트"), "£": ("펜스",)}
