"""The systems' figures for parts of the sentence set."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from kolisten.evaluation.analysis.measures import DICTATION_MEASURES, RATE_COLUMNS, Measures, score_measures
from kolisten.evaluation.stats.columns import Codes, is_filled
from kolisten.evaluation.stats.distinct import distinct_values, expanded
from kolisten.evaluation.stats.groups import Groups
from kolisten.evaluation.stats.standard_errors import Layout

_ROWS_AT_ONCE = 50_000


def breakdowns(systems: Measures) -> dict[str, pd.DataFrame]:
    """Tables indexed by (group, system), for those of `category`, `tag`, `numbers` and `held_out` that apply."""
    rows = systems.rows
    scores = score_measures(rows)
    brief, full = [*scores, "cer", "cer_raw"], [*scores, *DICTATION_MEASURES]
    numeric, held_out = rows["numeric"].to_numpy(), rows["held_out"].to_numpy()
    # Without its text, a sentence is known to be numeric only from its tag.
    numbers = np.where(numeric, 0, np.where(is_filled(rows["reference"]), 1, 2))
    category, categories = distinct_values(rows["category"])
    groupings: dict[str, tuple[Codes, Collection[Sequence[str]], list[str], bool | np.bool_]] = {
        "category": (category, [(name,) for name in categories], brief, True),
        "tag": (*distinct_values(rows["tags"]), brief, True),
        "numbers": (numbers, [("with numbers",), ("without numbers",), ()], full, numeric.any()),
        "held_out": (held_out.astype(np.intp), [("public",), ("held out",)], full, held_out.any()),
    }
    figures = Measures(rows[[*scores, "scale_low", "scale_high", *RATE_COLUMNS]], systems.layout)
    tables = {}
    for name, (codes, labels, measures, applies) in groupings.items():
        if parts := [_table(figures, *part, measures) for part in (_parts(codes, labels) if applies else ())]:
            tables[name] = pd.concat(parts) if len(parts) > 1 else parts[0]
    return tables


def _parts(codes: Codes, labels: Collection[Sequence[str]]) -> Iterator[tuple[Codes, Groups]]:
    """The places of some votes and their groups, where a vote is in each group that its `labels[code]` names.

    A few whole groups come at a time. A vote counts once for each of its tags, so all at once would take much memory.
    """
    names = sorted(set(chain.from_iterable(labels)) - {""})
    number = {name: place for place, name in enumerate(names)}
    places, member = expanded(codes, [sum(map(bool, own)) for own in labels])
    group = np.array([number[name] for own in labels for name in own if name], np.intp)[member]
    parts = np.bincount(group).cumsum() // _ROWS_AT_ONCE
    for part in np.unique(parts):
        if (own := parts[group] == part).any():
            yield places[own], Groups.named("group", group[own], np.array(names, object))


def _table(figures: Measures, places: Codes, groups: Groups, measures: list[str]) -> pd.DataFrame:
    groups = groups.split(figures.groups.take(places))
    part = Measures(figures.rows.take(places), Layout(groups, [way[places] for way in figures.layout.clusters]))
    counts = {"votes": groups.count(), "sentences": groups.count_different(part.layout.sentence)}
    return part.frame({**counts, **part.named(measures)})
