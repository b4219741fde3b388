"""Reads times of day: 3:30, 09:00, 7:15pm and PM 3시."""

import re

from kolisten.evaluation.scoring.korean.cardinals import RANGE_WORDS, say
from kolisten.evaluation.scoring.korean.context import Context
from kolisten.evaluation.scoring.korean.counters import ENDING, NATIVE
from kolisten.evaluation.scoring.korean.numerals import ENGLISH
from kolisten.evaluation.scoring.lattice import Choices, distinct
from kolisten.evaluation.scoring.utterance import Piece

TIME = re.compile(
    r"([01]?[0-9]|2[0-4]) ?: ?([0-5][0-9])(?![0-9])"
    rf"(?::([0-5][0-9])(?![0-9])초?|분| 분(?={ENDING})|(?<=00)시(?![작간]))?"
)
_HALF = r"(?P<half>[AaPp])(?:[Mm]|\.[Mm]\.?)(?![A-Za-z])"
_HOUR = "(?:[01]?[0-9]|2[0-4])"
TIME_AND_HALF = re.compile(
    rf"(?:(?P<first>{_HOUR}(?::[0-5][0-9])?) ?[~-] ?)?"
    rf"(?P<time>{_HOUR}(?:[:.][0-5][0-9](?::[0-5][0-9])?|시(?: ?[0-5]?[0-9]분)?)?) ?{_HALF}"
)
HALF_BEFORE_TIME = re.compile(rf"{_HALF}(?= ?{_HOUR}(?::[0-5][0-9]| ?시(?!간)))")  # not PM 10, which is dust

_HALVES = {"a": ("오전", "에이엠"), "p": ("오후", "피엠")}
_HALF_IN_HANGUL = re.compile("(?:오[전후]|아침|저녁|낮|밤|새벽) ?$")
_RATIO_CUE = re.compile("으?로|의| ?(?:비율|희석)")


def read_time(found: re.Match[str], context: Context) -> list[Piece]:
    hour, minute, second = found.groups("00")
    readings = _say_time(hour, minute, second, has_half=not found[0].endswith("분"))
    may_be_ratio = context.is_answer or _RATIO_CUE.match(context.text, found.end())
    if may_be_ratio and found[0][-1].isdigit() and not found[3] and "0" not in (hour[0], minute[0]):
        readings += (f"{say(hour)[0]} 대 {say(minute)[0]}",)
    return [Piece(*found.span(), readings)]


def read_time_and_half(found: re.Match[str], context: Context) -> list[Piece]:
    """PM is written after the time, and 오후 is said before it."""
    half, letters = _HALVES[found["half"].lower()]
    times = _say_written_time(found["time"])
    spelled = [f"{time} {letters}" for time in times]
    if found["first"]:
        starts = _say_written_time(found["first"])
        words = RANGE_WORDS if context.reads_ranges_in_full else RANGE_WORDS[:1]
        starts += tuple(start.removesuffix(" 시") for start in starts)
        times = tuple(f"{start}{word} {time}" for start in starts for word in words for time in times)
        spelled = []
    elif found["time"].isdigit():
        hours = say(found["time"]) + ENGLISH.get(int(found["time"]), ())
        spelled += (f"{hour} {letters}" for hour in hours)
    if not _HALF_IN_HANGUL.search(context.text, max(0, found.start() - 3), found.start()):
        times = tuple(f"{half} {time}" for time in times)
    return [Piece(*found.span(), distinct((*times, *spelled)))]


def read_half_before_time(found: re.Match[str], context: Context) -> list[Piece]:
    return [Piece(*found.span(), _HALVES[found["half"].lower()])]


def _say_written_time(written: str) -> Choices:
    hour, minute, second, *_ = *re.findall("[0-9]+", written), "00", "00"
    return _say_time(hour, minute, second, has_half=not written.endswith("분"))


def _say_time(hour: str, minute: str, second: str, *, has_half: bool) -> Choices:
    """`has_half` lets thirty minutes be said as 반."""
    minutes = [f" {say(minute)[0]} 분"]
    if minute == "00":
        minutes.insert(0, "")
    elif minute == "30" and has_half:
        minutes.append(" 반")
    seconds = f" {say(second)[0]} 초" if second != "00" else ""
    return tuple(f"{said} 시{rest}{seconds}" for said in say(hour, NATIVE, "시") for rest in minutes)
