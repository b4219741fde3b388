"""What English symbols and short forms may be said as. Keys are in lower case, and the usual reading comes first."""

from typing import NamedTuple

from kolisten.evaluation.scoring.lattice import Choices


def _table(entries: str) -> dict[str, Choices]:
    """Entries end in a semicolon or a line break, as in "dr: doctor, drive; ft, feet: foot"."""
    pairs = (entry.split(": ") for entry in entries.replace("\n", ";").split(";") if entry.strip())
    return {key.strip(): tuple(said.split(", ")) for keys, said in pairs for key in keys.split(", ")}


MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
)  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

# Words that are said in these ways wherever they stand, as well as in the way in which they are written.
WORDS = _table("""
    mr: mister; mrs: missus, misses, missis; ms: miz, miss; messrs: messieurs; dr: doctor, drive; drs: doctors
    prof: professor; st: saint, street; jr: junior; sr: senior; esq: esquire; mt: mount; capt: captain
    lt, lieut: lieutenant; sgt: sergeant; cpl: corporal; gov: governor; govt: government; dept: department
    ave: avenue; ln: lane; blvd: boulevard; rd: road; hwy: highway; ltd: limited; inc: incorporated; corp: corporation
    adm: admiral; det: detective; insp: inspector; pvt: private; supt: superintendent; assn: association
    bros: brothers; vs, v: versus; etc, etcetera: et cetera
    approx: approximately; ok: okay; okay: ok; alright: all right
    cannot: can not; percent: per cent; oclock: o clock; www: w w w; tv: t v
    feb: february; apr: april; jul: july; aug: august; sep, sept: september; oct: october; nov: november; dec: december
    tue, tues: tuesday; thu, thur, thurs: thursday; fri: friday
""")
# These are other words too, so they need a capital that does not merely start a sentence, or else a full stop.
WITH_CAPITAL = _table("""
    gen: general; col: colonel; maj: major; rev: reverend; hon: honorable; sen: senator; rep: representative
    pres: president; fr: father; co: company; ft: fort; apt: apartment; jan: january; mar: march; jun: june
    mon: monday; wed: wednesday; sat: saturday; sun: sunday
    n: north; s: south; e: east; w: west; ne: northeast; nw: northwest; se: southeast; sw: southwest
""")
BEFORE_NUMBER = _table("""
    no: number; nos: numbers; vol: volume; ch, chap: chapter; fig: figure; p: page; pp: pages; sec: section
    v, ver: version; ext: extension; tel: telephone; rm: room; apt: apartment; jan: january; mar: march; jun: june
""")
# Before a name these are titles, and not parts of an address.
NOT_BEFORE_NAME = {"drive"}
LETTER_RUNS = _table("eg: for example; ie: that is; ok: okay")

CONTRACTIONS = _table("""
    can't: can not, cannot; won't: will not; shan't: shall not; let's: let us; i'm: i am; y'all: you all; ain't: aint
""")
CONTRACTED_ENDINGS = _table("n't: not; 're: are; 've: have; 'll: will; 'd: would, had")
# After any other word, 's is taken for a possessive.
BEFORE_CONTRACTED_IS = {"it", "he", "she", "that", "there", "here", "what", "who", "where", "when", "why", "how"}
# Contractions that are no other word when they lose their apostrophe, as we'll and it's are.
_PLAINLY_CONTRACTED = """
    don't doesn't didn't isn't aren't wasn't weren't hasn't haven't hadn't can't couldn't won't wouldn't shouldn't
    mustn't i'm i've you're you've you'll you'd we've they're they've they'll they'd he's she's he'd it'll that's
    there's here's what's who's where's could've would've should've
"""
WITHOUT_APOSTROPHE = {word.replace("'", ""): word for word in _PLAINLY_CONTRACTED.split()}

# A unit's first word takes the plural, unless one is given after a slash.
UNITS = _table("""
    kg, kgs: kilogram, kilo; g: gram; mg: milligram; mcg, μg: microgram; lb, lbs: pound; oz: ounce
    km: kilometer; m: meter, minute, million/million; cm: centimeter; mm: millimeter; nm: nanometer; mi: mile; yd: yard
    ft: foot/feet; in: inch/inches; sq: square/square; l: liter; ml: milliliter; gal: gallon; tsp: teaspoon
    tbsp: tablespoon; h, hr, hrs: hour; min, mins: minute; s, sec, secs: second; ms: millisecond; yr, yrs: year
    kb: kilobyte; mb: megabyte; gb: gigabyte, gig; tb: terabyte; mbps: megabit per second; w: watt; kw: kilowatt
    mw: megawatt; kwh: kilowatt hour/kilowatt hours; v: volt; db: decibel; kcal: kilocalorie, calorie
    hz: hertz/hertz; khz: kilohertz/kilohertz; mhz: megahertz/megahertz; ghz: gigahertz/gigahertz
    mph: mile per hour, mile an hour; km/h, kph: kilometer per hour, kilometer an hour; m/s: meter per second
    rpm: revolution per minute; bpm: beat per minute; k: thousand/thousand; bn: billion/billion; p: penny/pence
    °: degree; °c: degree celsius, degree centigrade, degree c; °f: degree fahrenheit, degree f
    m²: square meter/square meters; km²: square kilometer/square kilometers; m³: cubic meter/cubic meters
    c: celsius/celsius, degree celsius, cent; f: fahrenheit/fahrenheit, degree fahrenheit; cal: calorie; qt: quart
    hp: horsepower/horsepower; psi: pound per square inch; mah: milliamp hour/milliamp hours; fps: frame per second
    mpg: mile per gallon; dl: deciliter; kj: kilojoule; kv: kilovolt; gw: gigawatt; gbps: gigabit per second
    usd: dollar, us dollar/us dollars; eur: euro; gbp: pound; jpy: yen/yen; krw: won/won
""")
# Without digits before them, these are words or letters.
NEEDS_DIGITS = {"in", "min", "mins", "sec", "ms", "mi", "gal", "cal", "mm", *(unit for unit in UNITS if len(unit) == 1)}

SIGNS = _table("""
    %: percent, per cent; &: and; +: plus; =: equals, equal to, is; @: at; ×: times, by; ÷: divided by
    ±: plus or minus; §: section; ¢: cents, cent; ²: squared; ³: cubed
    <: less than, under; >: greater than, more than, over
""")
# These are said only at times. Each is looked for only where it stands inside a word, or before one.
SILENT_SIGNS = {"/": ("", "slash", "per", "a", "an", "or"), ".": ("", "dot"), "#": ("", "hashtag", "hash")}
ADDRESS_SIGNS = {
    ".": ("dot",), "@": ("at",), "/": ("slash", "forward slash"), "-": ("dash", "hyphen", ""), "_": ("underscore",),
    "://": ("colon slash slash", "colon forward slash forward slash", "colon double slash"),
}  # fmt: skip
DOMAINS = "com org net edu gov io ai co uk kr de ca au info dev app tv"
SCALES = _table("""
    k, thousand: thousand; m, mn, million: million; b, bn, billion: billion; tn, trillion: trillion
""")


class Currency(NamedTuple):
    one: str
    many: str
    one_part: Choices = ()
    parts: Choices = ()


CURRENCIES = {
    "$": Currency("dollar", "dollars", ("cent",), ("cents",)),
    "€": Currency("euro", "euros", ("cent",), ("cents",)),
    "£": Currency("pound", "pounds", ("penny", "p"), ("pence", "p")),
    "¥": Currency("yen", "yen"),
    "₩": Currency("won", "won"),
    "₹": Currency("rupee", "rupees"),
}
CURRENCY_CODES = {"us$": "$", "usd": "$", "eur": "€", "gbp": "£", "jpy": "¥", "krw": "₩", "inr": "₹"}

# Two digits are said one by one only after one of these, since 23 is not "two, three".
BEFORE_CODE = "code pin password passcode extension ext"

# A lone I, V or X is a Roman numeral only after one of these.
BEFORE_ROMAN = """
    chapter part book volume act scene section article war phase stage type class grade level title appendix bowl
    henry george charles edward elizabeth james john louis mary napoleon paul peter philip richard william alexander
    francis frederick nicholas leo pius
"""
