"""What `kolisten simulate` prints."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from evaluation.analysis.comparisons import POWER
from evaluation.simulation.panel import Scenario
from evaluation.simulation.power import Power, power
from kolisten.progress import transient_progress
from kolisten.report.figures import counted, written
from kolisten.report.plain import plain

LADDER = (5, 8, 10, 15, 20, 30, 40, 60, 80, 120, 200)


def print_power(scenario: Scenario, listeners: Sequence[int], runs: int) -> None:
    """For these numbers of listeners; given none, for more and more until both differences are found."""
    best, other = list(scenario.truths.values())[:2]
    gaps = {"score": best.score - other.score, "cer": other.cer - best.cer}
    results: list[Power] = []
    with transient_progress() as progress:
        task = progress.add_task("")
        for count in listeners or LADDER:
            progress.reset(task, total=runs, description=f"Simulating {count} listeners")
            results.append(power(scenario, count, runs, lambda: progress.advance(task)))
            if not listeners and any(gaps.values()) and all(results[-1].found[m] >= POWER for m in gaps if gaps[m]):
                break

    systems, sentences = len(scenario.truths), len({clip.sentence for clip in scenario.clips})
    print(f"Simulated: {systems} systems, {sentences} sentences, {scenario.clips_each} clips a listener, {runs} runs.")
    print(f"True scores: {best.score:.2f} for the best system and {other.score:.2f} for any other voice.")
    print(f"True CER: {best.cer:.1%} and {other.cer:.1%}.")
    Console().print(_table(results))
    print("Found: how often the report names the better of two. Margin: half the interval of their difference.\n")
    if gaps["score"]:
        print(f"A score difference of {gaps['score']:g} {_advice(results, 'score')}")
    if gaps["cer"]:
        print(f"A CER difference of {100 * gaps['cer']:g} points {_advice(results, 'cer')}")


def _table(results: list[Power]) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    for title in ("Listeners", "Votes", "Score: found", "margin", "CER: found", "margin"):
        table.add_column(title, justify="right")
    for result in results:
        found, margin = result.found, plain(result.margin)
        table.add_row(
            f"{result.listeners:,}",
            f"{result.votes:,}",
            f"{found['score']:.0%}",
            written(margin["score"], "score"),
            f"{found['cer']:.0%}",
            written(margin["cer"], "percent"),
        )
    return table


def _advice(results: list[Power], measure: str) -> str:
    for result in results:
        if result.found[measure] >= POWER:
            return f"is found at least {POWER:.0%} of the time with {counted(result.listeners, 'listener')}."
    most = results[-1]
    remedy = "more sentences (--sentences)" if most.listeners >= LADDER[-1] else "more listeners, or more sentences"
    return (
        f"is found only {most.found[measure]:.0%} of the time with {counted(most.listeners, 'listener')}. Try {remedy}."
    )
