"""What `kolisten simulate` prints."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table

from kolisten.evaluation.simulation.power import Power, power, simulated_measures
from kolisten.evaluation.simulation.scenario import Scenario
from kolisten.evaluation.stats.differences import POWER
from kolisten.evaluation.trials import trial_kind_of
from kolisten.progress import transient_progress

LADDER = (5, 8, 10, 15, 20, 30, 40, 60, 80, 120, 200)
_TITLES = {"score": "Score", "cer": "CER", "fault_rate": "Fault rate"}


@dataclass(frozen=True, slots=True)
class _Aim:
    """To find a true difference on one measure or, given a margin, to pass `kolisten gate` in spite of it."""

    measure: str
    difference: float
    margin: float | None

    @property
    def verb(self) -> str:
        return "passed" if self.margin else "found"

    @property
    def attainable(self) -> bool:
        return self.difference < self.margin - 1e-9 if self.margin else self.difference > 0

    def chance(self, result: Power) -> float:
        return (result.passed if self.margin else result.found)[self.measure]

    def __str__(self) -> str:
        kind, size = ("margin", self.margin) if self.margin else ("difference", self.difference)
        name = "CER" if self.measure == "cer" else "fault rate"
        return f"A score {kind} of {size:g}" if self.measure == "score" else f"A {name} {kind} of {100 * size:g} points"


def print_power(scenario: Scenario, listeners: Sequence[int], runs: int, margins: Mapping[str, float]) -> None:
    """For these numbers of listeners; given none, for more and more until every aim is met."""
    best, other = list(scenario.truths.values())[:2]
    differences = {
        "score": best.score - other.score,
        "cer": other.cer - best.cer,
        "fault_rate": other.score - best.score,
    }
    aims = [
        _Aim(name, differences[name], margins.get(name)) for name in margins or simulated_measures(scenario.settings)
    ]
    attainable = [aim for aim in aims if aim.attainable]
    results: list[Power] = []
    for count in listeners or LADDER:
        with transient_progress() as bar:
            results.append(
                power(scenario, count, runs, margins, lambda items, title: bar.track(items, description=title))
            )
        if not listeners and attainable and all(aim.chance(results[-1]) >= POWER for aim in attainable):
            break

    _print_scenario(scenario, runs)
    Console().print(_table(results, aims))
    if margins:
        print("Passed: how often `kolisten gate` passes the second of two systems at that number of listeners.")
    else:
        print("Found: how often the report names the better of two.")
    print("Half-width: half the 95% interval of their difference.\n")
    for aim in aims:
        if aim.attainable:
            print(f"{aim} {_advice(results, aim)}")
        elif aim.margin:
            print(f"{aim} is no larger than the true difference, so it is passed only by mistake.")


def _print_scenario(scenario: Scenario, runs: int) -> None:
    best, other = list(scenario.truths.values())[:2]
    test, scale = scenario.settings.listening_test, scenario.settings.scales_asked[0]
    systems, sentences = len(scenario.truths), len({clip.sentence for clip in scenario.clips})
    kind = trial_kind_of(test.name)
    each = f"{scenario.clips_each} {'clips' if kind.rates_each_clip else 'trials'} a listener"
    print(f"Simulated: {systems} systems, {sentences} sentences, {each}, {runs} runs. {test.title} test, {scale}.")
    lead = best.score - other.score
    if test.is_choice:
        print(f"True preference: {(1 + lead) / 2:.0%} for the best system over any other voice, with ties shared.")
    elif kind.seeks_faults:
        print(f"True fault rates: {best.score:.1%} for the best system and {other.score:.1%} for any other voice.")
    elif kind.relative:
        print(f"True score: {lead:+.2f} for the best system against any other voice.")
    else:
        print(f"True scores: {best.score:.2f} for the best system and {other.score:.2f} for any other voice.")
    if scenario.settings.dictates:
        print(f"True CER: {best.cer:.1%} and {other.cer:.1%}.")


def _table(results: list[Power], aims: list[_Aim]) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    titles = [title for aim in aims for title in (f"{_TITLES[aim.measure]}: {aim.verb}", "half-width")]
    for title in ("Listeners", "Votes", *titles):
        table.add_column(title, justify="right")
    for result in results:
        cells = [cell for aim in aims for cell in (f"{aim.chance(result):.0%}", _half_width(result, aim.measure))]
        table.add_row(f"{result.listeners:,}", f"{result.votes:,}", *cells)
    return table


def _half_width(result: Power, measure: str) -> str:
    size = result.half_width[measure]
    return "none" if math.isnan(size) else f"{size:.2f}" if measure == "score" else f"{size:.1%}"


def _advice(results: list[Power], aim: _Aim) -> str:
    enough = next((result for result in results if aim.chance(result) >= POWER), None)
    last = enough or results[-1]
    size = f"of the time with {last.listeners:,} listener{'s' * (last.listeners != 1)}"
    if enough:
        return f"is {aim.verb} at least {POWER:.0%} {size}."
    remedy = "more sentences (--sentences)" if last.listeners >= LADDER[-1] else "more listeners, or more sentences"
    return f"is {aim.verb} only {aim.chance(last):.0%} {size}. Try {remedy}."
