"""The labelled pairs that tests and benchmarks share."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from kolisten.evaluation.scoring.korean.numerals import native, sino

DATA = Path(__file__).parent / "data"
_EITHER_READING = re.compile(r"[2-9]\d ?(?:시간|명|개(?![월국년]))|[1-4] ?주")


class Pair(NamedTuple):
    kind: str
    reference: str
    heard: str
    same: bool


def read_jsonl(path):
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [Pair(row.get("kind", ""), row["reference"], row["heard"], row["same"]) for row in rows]


def read_pairs(path=DATA / "pairs.txt"):
    """The lines before the first [kind] are comments."""
    pairs, kind = [], None
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and kind:
            reference, sign, heard = re.split(" ([=≠]) ", line)
            pairs.append(Pair(kind, reference, heard, sign == "="))
    return pairs


def read_kss(path):
    """The written and spoken form of each line of a KSS or LJ Speech transcript."""
    lines = (line.split("|") for line in path.read_text(encoding="utf-8").splitlines())
    return [Pair(name, written, spoken, True) for name, written, spoken, *_ in lines]


def with_numerals_swapped(pairs):
    """A wrong reading for each number below 100: 세 for 삼, or 삼 for 세, and the rest as it was spoken.

    Numbers for which both readings are good Korean are left out: large counts (24시간, 50명) and a few weeks (2주).
    """
    for pair in pairs:
        position = 0
        for number in re.finditer(r"(?<![\d.,])([1-9]\d?) ?([가-힣])", pair.reference):
            forms = sino(int(number[1]))[0], native(int(number[1]))[0]
            if _EITHER_READING.match(pair.reference, number.start()):
                continue
            if found := re.compile(f"({'|'.join(forms)}) ?{number[2]}").search(pair.heard, position):
                other, position = forms[found[1] == forms[0]], found.end()
                yield pair._replace(heard=pair.heard[: found.start()] + other + pair.heard[found.end(1) :], same=False)
