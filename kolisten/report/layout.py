"""Arranges a report's figures for its plots and tables."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kolisten.report.figures import change

Row = Mapping[str, Any]

RATE_COLUMNS = [
    ("Human CER", "cer", "percent"),
    ("Mean over sentences", "cer_mean", "percent"),
    ("Raw CER", "cer_raw", "percent"),
    ("Spelling effect", "spelling_effect", "points"),
    ("Sound error rate", "sound_error_rate", "percent"),
    ("WER", "wer", "percent"),
    ("Typed perfectly", "perfect", "percent"),
]


@dataclass(frozen=True, slots=True)
class Axis:
    """Places are percentages, so a plot fills any width while its text keeps its size."""

    ticks: tuple[float, ...]

    def place(self, value: float) -> str:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return f"{100 * min(max(share, 0), 1):.2f}%"

    def label(self, tick: float, kind: str) -> str:
        number = f"{tick * 100 if kind in ('percent', 'points') else tick:zg}".replace("-", "−")
        return f"{number}%" if kind == "percent" else number


def axis(values: Sequence[float | None]) -> Axis:
    """Round ticks that span the values."""
    known = [value for value in values if value is not None]
    low, high = min(known), max(known)
    span = high - low or 0.1
    power = 10 ** math.floor(math.log10(span / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if span <= 5.001 * power * factor)
    first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
    return Axis(tuple(step * number for number in range(first, max(last, first + 1) + 1)))


def axis_for(marks: Sequence[Row], spanned: Sequence[float]) -> Axis:
    return axis([*spanned, *(mark[key] for mark in marks for key in ("value", "value_low", "value_high"))])


def marks(rows: Sequence[Row], key: str) -> list[dict[str, Any]]:
    """Systems as the lines of an interval plot, the best first."""
    measured = sorted((row for row in rows if row[key] is not None), key=lambda row: row[key], reverse=key != "cer")
    return [
        {
            "label": row["system"],
            "anchor": row["anchor"],
            **{f"value{end}": row[f"{key}{end}"] for end in ("", "_low", "_high")},
        }
        for row in measured
    ]


def ranked_pairs(pairs: Sequence[Row], systems: Sequence[Row], measure: str) -> list[dict[str, Any]]:
    """A measure's pairs from the best system down, each turned so that the system that leads comes first."""
    rank = {mark["label"]: place for place, mark in enumerate(marks(systems, measure))}
    ranked = []
    for pair in (dict(pair) for pair in pairs if pair["measure"] == measure):
        first, second = sorted((pair["system_a"], pair["system_b"]), key=rank.__getitem__)
        if first != pair["system_a"]:
            pair |= {
                new: None if pair[old] is None else -pair[old]
                for new, old in (("difference", "difference"), ("low", "high"), ("high", "low"))
            }
        pair["pair"], pair["places"] = f"{first} − {second}", (rank[first], rank[second])
        pair["adjacent"] = rank[second] == rank[first] + 1
        pair["misses_zero"] = pair["low"] is not None and pair["low"] * pair["high"] > 0
        ranked.append(pair)
    return sorted(ranked, key=lambda pair: pair["places"])


def difference_marks(pairs: Sequence[Row]) -> list[dict[str, Any]]:
    return [
        {"label": p["pair"], "anchor": False, "value": p["difference"], "value_low": p["low"], "value_high": p["high"]}
        for p in pairs
    ]


def largest_share(scale: Row) -> float:
    """Of any system's votes in one bin, so that all histograms can share a scale."""
    return float(max(max(counts) / sum(counts) for counts in scale["counts"].values()))


def beside(systems: Sequence[Row], others: Sequence[Row], prefix: str) -> list[dict[str, Any]]:
    """Each system's row, with its figures from `others` under prefixed keys."""
    extra = {row["system"]: {prefix + key: value for key, value in row.items()} for row in others}
    return [{**row, **extra.get(row["system"], {})} for row in systems]


def confusion_lines(confusions: Sequence[Row]) -> list[dict[str, str]]:
    """For each system, its confusions of `syllables` and of `parts` as one text each."""
    lines: dict[str, dict[str, list[str]]] = {}
    for row in confusions:
        kind, name = ("syllables", "") if row["part"] == "syllable" else ("parts", f"{row['part']}\N{NO-BREAK SPACE}")
        text = name + change(row["expected"], row["heard"], row["count"])
        lines.setdefault(row["system"], {}).setdefault(kind, []).append(text)
    return [
        {"system": system, **{kind: ", ".join(texts) for kind, texts in kinds.items()}}
        for system, kinds in sorted(lines.items())
    ]


def contents(html: str) -> list[tuple[str, str]]:
    """The id and title of each section."""
    return re.findall(r'<section id="(\w+)">\s*<h2>([^<]*)</h2>', html)


@dataclass(frozen=True, slots=True)
class Grid:
    """A breakdown with a line for each group and a column for each system, or the other way where that is narrower."""

    lines: list[str]
    columns: list[str]
    cells: dict[tuple[str, str], Row]
    best: float
    worst: float

    def heat(self, value: float) -> str:
        """From 0 for the best cell to 1 for the worst."""
        return f"{(value - self.best) / (self.worst - self.best or 1):z.2f}"


def grid(rows: Sequence[Row], systems: Sequence[Row], measure: str) -> Grid | None:
    rows = [row for row in rows if row[measure] is not None]
    if not rows:
        return None
    groups, names = list(dict.fromkeys(row["group"] for row in rows)), [row["system"] for row in systems]
    values = [row[measure] for row in rows]
    best, worst = (0, max(values)) if measure == "cer" else (max(values), min(values))
    if len(names) > max(len(groups), 6):
        return Grid(names, groups, {(row["system"], row["group"]): row for row in rows}, best, worst)
    return Grid(groups, names, {(row["group"], row["system"]): row for row in rows}, best, worst)
