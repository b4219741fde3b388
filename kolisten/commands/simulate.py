import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evaluation.problems import InputError
from kolisten.environment import Environment

if TYPE_CHECKING:
    from evaluation.simulation.panel import Scenario
    from evaluation.study.model import Study

_LISTENERS_OF_WRITTEN_VOTES = 30


def simulate(
    study: Annotated[
        str | None, typer.Argument(help="A study's folder. Default: EVAL_STUDY or the shipped one.")
    ] = None,
    difference: Annotated[
        float, typer.Option(min=0, max=9, help="How much higher the best system truly scores.")
    ] = 1.0,
    cer: Annotated[float, typer.Option(min=0, max=1, help="The best system's true human CER; 0.03 is 3%.")] = 0.03,
    cer_difference: Annotated[float, typer.Option(min=0, max=1, help="How much higher the others' CER is.")] = 0.04,
    listeners: Annotated[
        list[int] | None,
        typer.Option(min=1, max=2000, help="A number to try; may be repeated. Default: until it is enough."),
    ] = None,
    clips_each: Annotated[
        int | None, typer.Option(min=1, max=500, help="Clips a listener. Default: one sitting.")
    ] = None,
    sentences: Annotated[
        int | None, typer.Option(min=3, max=5000, help="Plan for this many sentences instead.")
    ] = None,
    systems: Annotated[int | None, typer.Option(min=2, max=100, help="Plan for this many systems instead.")] = None,
    runs: Annotated[
        int, typer.Option(min=10, max=10_000, help="Simulated studies for each number of listeners.")
    ] = 200,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    out: Annotated[
        Path | None, typer.Option(help="Write one simulated study's votes here (.csv, .jsonl or .parquet) instead.")
    ] = None,
) -> None:
    """Find how many listeners a difference needs, or write simulated votes for trying the report."""
    from evaluation.simulation.panel import Scenario, planned_clips, truths_for

    if not 0 <= cer + cer_difference <= 1 or not difference >= 0:
        raise InputError(
            "--cer and --cer-difference are shares that add up to 1 at most, and --difference is a number."
        )
    if out and (sentences or systems or len(listeners or ()) > 1):
        raise InputError(
            "--out writes votes on the study as it is: give --listeners once, and no --sentences or --systems."
        )
    opened = Environment.read().open_study(study)
    clips = opened.clips_to_deal("test") if out else planned_clips(opened, systems, sentences)
    anchors = [name for name, system in opened.systems.items() if system.anchor]
    truths = truths_for(clips, difference, cer, cer_difference, anchors)
    scenario = Scenario(clips, truths, clips_each or opened.settings.sitting, seed)
    if out:
        _write_votes(opened, scenario, listeners[0] if listeners else _LISTENERS_OF_WRITTEN_VOTES, out)
    else:
        from kolisten.report.power_table import print_power

        print_power(scenario, sorted(set(listeners or ())), runs)


def _write_votes(study: "Study", scenario: "Scenario", listeners: int, out: Path) -> None:
    from evaluation.listening.records import Vote
    from evaluation.simulation.typed import simulated_votes
    from storage.export import WRITERS, write_records

    if out.suffix.lower() not in WRITERS:
        raise InputError(f"{out}: the name must end with one of {', '.join(WRITERS)}.")
    if out.exists() and not _holds_only_simulated_votes(out):
        raise InputError(
            f"{out} exists and is not a file of simulated votes, so it is left as it is. Give another name."
        )
    votes = simulated_votes(study, scenario, listeners)
    write_records(out, Vote, votes)
    print(f"Wrote {len(votes):,} simulated votes to {out}.")
    print(f"Try: kolisten report {out} --out simulated-report", file=sys.stderr)


def _holds_only_simulated_votes(path: Path) -> bool:
    from evaluation.analysis.votes import read_votes

    try:
        return bool(read_votes(path)["simulated"].all())
    except InputError:
        return False
