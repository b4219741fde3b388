"""How well the recogniser that steered a proofreading test points at real faults."""

import pandas as pd

from kolisten.evaluation.listening.tokens import Group
from kolisten.evaluation.stats.intervals import named
from kolisten.evaluation.stats.stratified import share_in, strata_of, weighted_draws

_SUSPECT: Group = "suspect"
_UNSUSPECTED: tuple[Group, ...] = ("error", "clean")
_COLUMNS = ["suspects", "heard", "real", "missed", "missed_low", "missed_high"]


def suspects_table(rows: pd.DataFrame) -> pd.DataFrame:
    """By system: its `suspects`, how many were `heard` and were `real` faults, and the faulty clips that are `missed`.

    A fault is real if a listener marked it and most listeners did not refute it. `missed` is an estimate of the real
    faults among all the clips that the recogniser did not suspect.
    """
    if not (suspected := rows["group"] == _SUSPECT).any():
        return pd.DataFrame(columns=_COLUMNS, index=pd.Index([], name="system"))
    upheld = rows.groupby(["system", "sentence"])["fault"].transform("mean") >= 0.5
    steered = suspected.groupby([rows["system"], rows["round"]]).transform("any")
    drawn = weighted_draws(rows.assign(fault=rows["fault"] * upheld)[steered])
    strata, suspects = strata_of(drawn), drawn[drawn["group"] == _SUSPECT]
    # A later round groups only the clips that are left, so the first one has the sizes of the whole system.
    table = (
        suspects.sort_values("round", kind="stable")
        .groupby("system")
        .agg(
            suspects=("group_size", "first"),
            heard=("fault", "size"),
            real=("fault", "sum"),
            clips=("round_size", "first"),
        )
    )
    table["suspects"] = table[["suspects", "heard"]].max(axis="columns")
    missed = share_in(strata[strata.index.isin(_UNSUSPECTED, level="group")]).reindex(table.index)
    return table[_COLUMNS[:3]].astype(int).join(named(missed, "missed").mul(table["clips"], axis="index"))
