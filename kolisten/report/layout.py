"""Arranges a report's estimates for its plots and tables."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from typing import Any

from kolisten.evaluation.analysis.measures import is_score
from kolisten.report.facts.ranking import best_first, standings_of
from kolisten.report.facts.records import DesignFacts, Facts, Row
from kolisten.report.prose.numbers import change, number, written
from kolisten.report.prose.terms import system_label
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

    def from_top(self, value: float) -> str:
        """The place on an upright axis."""
        return self.place(self.ticks[0] + self.ticks[-1] - value)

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
    return Axis(tuple(step * tick for tick in range(first, max(last, first + 1) + 1)))


def axis_for(marks: Sequence[Row], spanned: Sequence[float]) -> Axis:
    return axis([*spanned, *(mark[key] for mark in marks for key in ("value", "value_low", "value_high"))])


def axis_of_days(dates: Sequence[str]) -> dict[str, str]:
    """The place of each of these ISO dates, which are in order. The last is at the right end."""
    moments = [datetime.fromisoformat(date).timestamp() for date in dates]
    span = Axis((min(moments[0], moments[-1] - 1), moments[-1]))
    return dict(zip(dates, map(span.place, moments), strict=True))


def spread_out(places: Sequence[str], gap: float) -> list[str]:
    """The places of labels, each moved down as far as is needed to keep it `gap` per cent from the one above."""
    wanted = [float(place.removesuffix("%")) for place in places]
    moved, floor = list(wanted), -math.inf
    for label in sorted(range(len(wanted)), key=wanted.__getitem__):
        moved[label] = floor = max(wanted[label], floor + gap)
    overflow = max(floor - 100, 0)
    return [f"{place - overflow:.2f}%" for place in moved]


def span_of(design: DesignFacts, measure: str) -> list[float]:
    """What a plot of the systems must show besides their figures: the whole scale, or else zero."""
    return [design.scale_low, design.scale_high] if is_score(measure) and not design.relative else [0]


def marks(facts: Facts, measure: str) -> list[dict[str, Any]]:
    """Systems as the lines of an interval plot, the best first."""
    key, standings = facts.design.ranked_by[measure], standings_of(facts, measure)
    return [
        {
            "system": row["system"],
            "label": system_label(row),
            "anchor": row["anchor"],
            "standing": standings.get(row["system"], ""),
            **{f"value{end}": row[f"{key}{end}"] for end in ("", "_low", "_high")},
        }
        for row in best_first(facts, measure)
    ]


def main_rows(facts: Facts, asr: Sequence[Row], unheard: Sequence[Row] = ()) -> list[dict[str, Any]]:
    """Every system in the order of the first measure, with its `label`, the ASR rates, and each estimate's standing."""
    design = facts.design
    ordered = best_first(facts, design.measures[0]) if design.measures else []
    rows = beside([*ordered, *(row for row in facts.systems if row not in ordered), *unheard], asr, "asr_")
    standings = {design.ranked_by[measure]: standings_of(facts, measure) for measure in design.measures}
    for row in rows:
        row["label"] = system_label(row)
        row.update({f"{key}_standing": found.get(row["system"]) for key, found in standings.items()})
    return rows


def ranked_pairs(facts: Facts, measure: str) -> list[dict[str, Any]]:
    """A measure's pairs from the best system down, each turned so that the better system comes first."""
    rank = {row["system"]: place for place, row in enumerate(best_first(facts, measure))}
    ranked = []
    for pair in (dict(pair) for pair in facts.pairs if pair["measure"] == measure):
        if not {pair["system_a"], pair["system_b"]} <= rank.keys():
            continue
        first, second = sorted((pair["system_a"], pair["system_b"]), key=rank.__getitem__)
        if first != pair["system_a"]:
            pair = _turned(pair)
        pair["pair"], pair["places"] = f"{first} − {second}", (rank[first], rank[second])
        pair["adjacent"] = rank[second] == rank[first] + 1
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
        {"label": pair["pair"], "anchor": False, "standing": "", **{name: pair[key] for name, key in names.items()}}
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


def faulty_words(facts: Facts) -> list[dict[str, Any]]:
    """The faulty words with what was heard as one text. Each system's worst comes before any system's second."""
    rows = [row for row in facts.words if row["faulty"]]
    turns: defaultdict[str, Iterator[int]] = defaultdict(count)
    return [
        {
            **row,
            "heard_as": ", ".join(f"{text or '∅'} ({times:,})" for text, times in row["heard_as"][:3]) or None,
            "sentence": row["sentences"][0],
        }
        for row in sorted(rows, key=lambda row: next(turns[row["system"]]))
    ]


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
    score = _("Mean advantage") if design.relative else _("Score")
    figures = [(_("Human CER"), clip["cer"], "percent"), (score, clip["score"], "score")]
    parts = [f"{name} {written(value, kind)}" for name, value, kind in figures if value is not None]
    withheld = [_("The texts are held out or restricted.")] if clip["withheld"] else []
    return " · ".join([*parts, counted(clip["votes"], "vote"), *withheld])


def given_scores(clip: Row) -> str:
    return ", ".join(f"{number(given['score'])}\N{NO-BREAK SPACE}({given['votes']:,})" for given in clip["scores"])


@dataclass(frozen=True, slots=True)
class Grid:
    """A breakdown with a line for each group and a column for each system, or the other way where that is narrower."""

    lines: list[str]
    columns: list[str]
    cells: dict[tuple[str, str], Row]


def grid(rows: Sequence[Row], systems: Sequence[Row], measure: str) -> Grid | None:
    rows = [row for row in rows if row.get(measure) is not None]
    if not rows:
        return None
    groups, names = list(dict.fromkeys(row["group"] for row in rows)), [row["system"] for row in systems]
    if len(names) > max(len(groups), 6):
        return Grid(names, groups, {(row["system"], row["group"]): row for row in rows})
    return Grid(groups, names, {(row["group"], row["system"]): row for row in rows})
