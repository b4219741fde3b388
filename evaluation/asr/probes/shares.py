"""The one shape of a probe's rate."""

from collections.abc import Sequence

import pandas as pd

from kolisten.evaluation.asr.clips import with_parts
from kolisten.evaluation.stats.intervals import named, share
from kolisten.evaluation.stats.standard_errors import SENTENCES


def share_of_cases(
    cases: pd.DataFrame, event: str, by: Sequence[str], clusters: Sequence[str] = SENTENCES
) -> pd.DataFrame:
    """For each of `by` and each `part`: the `count` of cases with the event, `of` how many, and their `rate`."""
    keys = [*by, "part"]
    if cases.empty:
        return pd.DataFrame(columns=[*keys, "count", "of", "rate", "rate_low", "rate_high"])
    cases = with_parts(cases)
    counts = cases.groupby(keys).agg(count=(event, "sum"), of=(event, "size"))
    return counts.join(named(share(cases, event, by=keys, clusters=clusters), "rate")).reset_index()
