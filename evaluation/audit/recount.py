"""Counts a ledger again from its texts, by both of the leaderboard's rules."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from kolisten.evaluation.audit.figures import TOLERANCE, agree, rounding_of, shown
from kolisten.evaluation.audit.ledger import COUNTS, Ledger
from kolisten.evaluation.scoring.leaderboard import Distance, canonical, legacy, spellings_in

CANONICAL, LEGACY = "canonical", "legacy"

_FEWEST_DECIMALS = 2


@dataclass(frozen=True)
class Recount:
    """A ledger by one rule. A row whose reference is unknown adds its stored counts."""

    total: Distance
    differences: dict[Hashable, str]  # by row


def recount(ledger: Ledger, references: "pd.Series[str]") -> dict[str, Recount]:
    stored = pd.DataFrame({name: ledger.figures(name) for name in COUNTS if name in ledger.cells}, references.index)
    # Rates and fractional errors may have been rounded. Lengths are whole numbers, so they must be exact.
    tolerances = {name: max(TOLERANCE, rounding_of(ledger.cells[name], _FEWEST_DECIMALS)) for name in stored}
    tolerances["cer_len"] = 0
    claims = stored.to_dict("records") or [{}] * len(stored)
    rows = list(zip(stored.index, references.tolist(), ledger.cells["hyp"].tolist(), claims, strict=True))

    def by(rule: str) -> Recount:
        distances, differences = [], {}
        for row, reference, heard, claim in rows:
            if isinstance(reference, str):
                distance, source = _distances(reference, heard)[rule], "recomputed"
            else:
                distance, source = _stored(claim), "by its own counts"
            if not distance.length and claim.get("cer_err") == 0:
                distance = Distance(0, 0)  # tools that store rate × length give 0 errors for an empty reference
            if wrong := list(_wrong_cells(claim, distance, tolerances, source)):
                differences[row] = "; ".join(wrong)
            distances.append(distance)
        total = Distance(math.fsum(d.errors for d in distances), sum(d.length for d in distances))
        return Recount(total, differences)

    by_canonical = by(CANONICAL)
    has_variants = any("|" in reference for reference in references.dropna().tolist())
    return {CANONICAL: by_canonical, LEGACY: by(LEGACY) if has_variants else by_canonical}


def rules_that_fit(recounts: dict[str, Recount], stated_cer: float | None) -> list[str]:
    """The rule that explains the most rows, and then the summary. Both, where nothing tells them apart."""

    def misfit(found: Recount) -> tuple[int, bool]:
        return len(found.differences), stated_cer is None or not agree(stated_cer, found.total.rate)

    least = min(map(misfit, recounts.values()))
    return [rule for rule, found in recounts.items() if misfit(found) == least]


@lru_cache(maxsize=4096)
def _distances(cell: str, heard: str) -> dict[str, Distance]:
    reference, *variants = spellings_in(cell)
    by_canonical = canonical(reference, heard, variants)
    return {CANONICAL: by_canonical, LEGACY: legacy(reference, heard, variants) if variants else by_canonical}


def _stored(claim: dict[Hashable, float]) -> Distance:
    length = claim.get("cer_len", math.nan)
    return Distance(claim.get("cer_err", math.nan), 0 if math.isnan(length) else round(length))


def _wrong_cells(
    claim: dict[Hashable, float], distance: Distance, tolerances: dict[Hashable, float], source: str
) -> Iterator[str]:
    expected = {"cer_err": distance.errors, "cer_len": distance.length, "cer": distance.rate}
    for name, value in expected.items():
        if name not in claim or (name == "cer" and not distance.length):
            continue
        tolerance = tolerances[name]
        if name == "cer" and source != "recomputed":
            tolerance += tolerances.get("cer_err", 0) / distance.length
        if not math.isnan(value) and not agree(claim[name], value, tolerance):
            yield f"{name} is {shown(claim[name])}, {source} {shown(value)}"
