"""The labelled pairs that tests and benchmarks share."""

import json
import re
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent / "data"


class Pair(NamedTuple):
    kind: str
    reference: str
    heard: str
    same: bool


def read_jsonl(path):
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [Pair(row["kind"], row["reference"], row["heard"], row["same"]) for row in rows]


def read_pairs(path=DATA / "pairs.txt"):
    pairs = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            reference, sign, heard = re.split(" ([=≠]) ", line)
            pairs.append(Pair(kind, reference, heard, sign == "="))
    return pairs
