"""The order in which systems are shown, and how each stands to the first. Both follow the verdicts."""

from collections import Counter
from typing import Literal

from kolisten.evaluation.analysis.measures import is_score
from kolisten.report.facts.records import Facts, Row

Standing = Literal["best", "worse"]


def best_first(facts: Facts, measure: str) -> list[Row]:
    """The systems that have the measure, by the estimate on which its verdicts rest."""
    key = facts.design.ranked_by[measure]
    measured = (system for system in facts.systems if system.get(key) is not None)
    ordered = sorted(measured, key=lambda system: system[key], reverse=is_score(measure))
    if not against_estimates(facts, measure):
        return ordered
    losses = Counter(_loser(pair) for pair in _settled(facts, measure))
    return sorted(ordered, key=lambda system: losses[system["system"]])


def against_estimates(facts: Facts, measure: str) -> list[Row]:
    """The verdicts whose winner has the worse estimate of its own, as a pair is compared on shared sentences only."""
    sign = 1 if is_score(measure) else -1
    merit = {system["system"]: sign * (system.get(facts.design.ranked_by[measure]) or 0) for system in facts.systems}
    return [pair for pair in _settled(facts, measure) if merit[pair["better"]] < merit[_loser(pair)]]


def contenders(facts: Facts, measure: str) -> list[Row]:
    """The systems that compete, the best first. Human recordings and anchors compete only with a lone voice."""
    measured = best_first(facts, measure)
    voices = [system for system in measured if not system["anchor"]]
    return voices if len(voices) > 1 else measured


def pairs_with(leader: str, facts: Facts, measure: str) -> dict[str, Row]:
    """The leader's comparisons, by the other system."""
    return {
        pair["system_b"] if pair["system_a"] == leader else pair["system_a"]: pair
        for pair in facts.pairs
        if pair["measure"] == measure and leader in (pair["system_a"], pair["system_b"])
    }


def standings_of(facts: Facts, measure: str) -> dict[str, Standing]:
    """The systems that are settled as worse than the first, and the first if that is true of all its rivals."""
    names = [system["system"] for system in contenders(facts, measure)]
    if len(names) < 2:
        return {}
    beaten = {name for name, pair in pairs_with(names[0], facts, measure).items() if pair["better"] == names[0]}
    standings: dict[str, Standing] = dict.fromkeys(beaten, "worse")
    return standings | {names[0]: "best"} if beaten.issuperset(names[1:]) else standings


def _settled(facts: Facts, measure: str) -> list[Row]:
    return [pair for pair in facts.pairs if pair["measure"] == measure and pair["better"] is not None]


def _loser(pair: Row) -> str:
    return str(pair["system_b"] if pair["better"] == pair["system_a"] else pair["system_a"])
