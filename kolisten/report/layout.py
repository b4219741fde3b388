"""Arranges a report's figures for its plots and tables."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kolisten.evaluation.analysis.measures import is_score
from kolisten.report.facts import DesignFacts, Row
from kolisten.report.figures import change, number, written
from kolisten.report.terms import system_label
from kolisten.report.translation import N_, _, counted

_PARTS = {"initial": N_("initial"), "vowel": N_("vowel"), "final": N_("final")}


def rate_columns(measures: Sequence[str]) -> list[tuple[str, str, str]]:
    """The error rates of a table, starting with the one that leads in the study's language."""
    columns = [
        (_("Human CER"), "cer", "percent"),
        (_("Mean over sentences"), "cer_mean", "percent"),
        (_("Raw CER"), "cer_raw", "percent"),
        (_("Spelling effect"), "spelling_effect", "points"),
        (_("Sound error rate"), "sound_error_rate", "percent"),
        (_("WER"), "wer", "percent"),
        (_("Typed perfectly"), "perfect", "percent"),
    ]
    return sorted(columns, key=lambda column: column[1] not in measures)


@dataclass(frozen=True, slots=True)
class Axis:
    """Places are percentages, so a plot fills any width while its text keeps its size."""

    ticks: tuple[float, ...]

    def place(self, value: float) -> str:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return f"{100 * min(max(share, 0), 1):.2f}%"

    def label(self, tick: float, kind: str) -> str:
        return number(tick * 100 if kind in ("percent", "points") else tick) + "%" * (kind == "percent")


def axis(values: Sequence[float | None]) -> Axis:
    """Round ticks that span the values."""
    known = [value for value in values if value is not None]
    low, high = min(known), max(known)
    span = high - low or 0.1
    power = 10 ** math.floor(math.log10(span / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if span <= 5.001 * power * factor)
    first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
    return Axis(tuple(step * count for count in range(first, max(last, first + 1) + 1)))


def axis_for(marks: Sequence[Row], spanned: Sequence[float]) -> Axis:
    return axis([*spanned, *(mark[key] for mark in marks for key in ("value", "value_low", "value_high"))])


def span_of(design: DesignFacts, measure: str) -> list[float]:
    """What a plot of the systems must show besides their figures: the whole scale, or else zero."""
    return [design.scale_low, design.scale_high] if is_score(measure) and not design.compares else [0]


def best_first(rows: Sequence[Row], measure: str) -> list[Row]:
    measured = (row for row in rows if row.get(measure) is not None)
    return sorted(measured, key=lambda row: row[measure], reverse=is_score(measure))


def marks(rows: Sequence[Row], key: str) -> list[dict[str, Any]]:
    """Systems as the lines of an interval plot, the best first."""
    return [
        {
            "system": row["system"],
            "label": system_label(row),
            "anchor": row["anchor"],
            **{f"value{end}": row[f"{key}{end}"] for end in ("", "_low", "_high")},
        }
        for row in best_first(rows, key)
    ]


def ranked_pairs(pairs: Sequence[Row], systems: Sequence[Row], measure: str) -> list[dict[str, Any]]:
    """A measure's pairs from the best system down, each turned so that the better figure comes first."""
    rank = {row["system"]: place for place, row in enumerate(best_first(systems, measure))}
    ranked = []
    for pair in (dict(pair) for pair in pairs if pair["measure"] == measure):
        first, second = sorted((pair["system_a"], pair["system_b"]), key=rank.__getitem__)
        if first != pair["system_a"]:
            pair = _turned(pair)
        pair["pair"], pair["places"] = f"{first} − {second}", (rank[first], rank[second])
        pair["adjacent"] = rank[second] == rank[first] + 1
        pair["misses_zero"] = pair["low"] is not None and pair["low"] * pair["high"] > 0
        ranked.append(pair)
    return sorted(ranked, key=lambda pair: pair["places"])


def _turned(pair: Row) -> dict[str, Any]:
    """The same comparison as b − a."""

    def mirrored(key: str, low: str, high: str, total: float) -> dict[str, float | None]:
        ends = ((key, key), (low, high), (high, low))
        return {new: None if pair.get(old) is None else total - pair[old] for new, old in ends}

    swapped = {"system_a": "system_b", "system_b": "system_a", "a_wins": "b_wins", "b_wins": "a_wins"}
    return {
        **pair,
        **{new: pair.get(old) for new, old in swapped.items()},
        **mirrored("difference", "low", "high", 0),
        **mirrored("preference", "preference_low", "preference_high", 1),
    }


def difference_marks(pairs: Sequence[Row], keys: Sequence[str] = ("difference", "low", "high")) -> list[dict[str, Any]]:
    """Pairs as the lines of an interval plot. `keys` name the figure and the ends of its interval."""
    names = dict(zip(("value", "value_low", "value_high"), keys, strict=True))
    return [
        {"label": pair["pair"], "anchor": False, **{name: pair[key] for name, key in names.items()}}
        for pair in pairs
        if pair[keys[0]] is not None
    ]


def largest_share(scale: Row) -> float:
    """Of any system's votes in one bin, so that all histograms can share a scale."""
    return float(max(max(counts) / sum(counts) for counts in scale["counts"].values()))


def bin_name(name: str) -> str:
    low, _to, high = name.replace("-", "−").partition(" to ")
    return _("{low} to {high}", low=low, high=high) if high else low


def beside(systems: Sequence[Row], others: Sequence[Row], prefix: str) -> list[dict[str, Any]]:
    """Each system's row, with its figures from `others` under prefixed keys."""
    extra = {row["system"]: {prefix + key: value for key, value in row.items()} for row in others}
    return [{**row, **extra.get(row["system"], {})} for row in systems]


def confusion_lines(confusions: Sequence[Row]) -> list[dict[str, str]]:
    """For each system, its confusions of `syllables` and of `parts` as one text each."""
    lines: dict[str, dict[str, list[str]]] = {}
    for row in confusions:
        kind, name = (
            ("syllables", "") if row["part"] == "syllable" else ("parts", _(_PARTS[row["part"]]) + "\N{NO-BREAK SPACE}")
        )
        text = name + change(row["expected"], row["heard"], row["count"])
        lines.setdefault(row["system"], {}).setdefault(kind, []).append(text)
    return [
        {"system": system, **{kind: ", ".join(texts) for kind, texts in kinds.items()}}
        for system, kinds in sorted(lines.items())
    ]


def clip_summary(clip: Row, design: DesignFacts) -> str:
    score = _("Mean advantage") if design.compares else _("Score")
    figures = [(_("Human CER"), clip["cer"], "percent"), (score, clip["score"], "score")]
    parts = [f"{name} {written(value, kind)}" for name, value, kind in figures if value is not None]
    withheld = [_("The texts are held out or restricted.")] if clip["withheld"] else []
    return " · ".join([*parts, counted(clip["votes"], "vote"), *withheld])


def given_scores(clip: Row) -> str:
    return ", ".join(f"{number(given['score'])}\N{NO-BREAK SPACE}({given['votes']:,})" for given in clip["scores"])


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
    rows = [row for row in rows if row.get(measure) is not None]
    if not rows:
        return None
    groups, names = list(dict.fromkeys(row["group"] for row in rows)), [row["system"] for row in systems]
    values = [row[measure] for row in rows]
    best, worst = (max(values), min(values)) if is_score(measure) else (0, max(values))
    if len(names) > max(len(groups), 6):
        return Grid(names, groups, {(row["system"], row["group"]): row for row in rows}, best, worst)
    return Grid(groups, names, {(row["group"], row["system"]): row for row in rows}, best, worst)
