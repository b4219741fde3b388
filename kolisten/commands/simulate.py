from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.listening_tests import TestName
from kolisten.progress import tell

if TYPE_CHECKING:
    from kolisten.evaluation.simulation.scenario import Scenario
    from kolisten.evaluation.study.model import Study

_LISTENERS_OF_WRITTEN_VOTES = 30
_CER_DIFFERENCE = 0.04
_LARGEST_DIFFERENCE = 0.9  # of the scale


def simulate(
    study: Annotated[
        str | None, typer.Argument(help="A study's folder. Default: EVAL_STUDY or the shipped one.")
    ] = None,
    difference: Annotated[
        float | None,
        typer.Option(min=0, help="How much better the best system truly is. Default: a tenth of the scale."),
    ] = None,
    cer: Annotated[float, typer.Option(min=0, max=1, help="The best system's true human CER; 0.03 is 3%.")] = 0.03,
    cer_difference: Annotated[
        float | None, typer.Option(min=0, max=1, help="How much higher the others' CER is. Default: 0.04.")
    ] = None,
    margin: Annotated[
        list[str] | None,
        typer.Option(
            help="Plan for `kolisten gate` with this margin, as in score=0.3. The differences then default to 0."
        ),
    ] = None,
    test: Annotated[TestName | None, typer.Option(help="Simulate this test instead of the study's own.")] = None,
    listeners: Annotated[
        list[int] | None,
        typer.Option(min=1, max=2000, help="A number to try; may be repeated. Default: until it is enough."),
    ] = None,
    clips_each: Annotated[
        int | None, typer.Option(min=1, max=500, help="Trials a listener. Default: one sitting.")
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
    """Find how many listeners a difference or a margin needs, or write simulated votes for trying the report."""
    from kolisten.evaluation.simulation.power import simulated_measures
    from kolisten.evaluation.simulation.scenario import Scenario, planned_clips, truths_for
    from kolisten.evaluation.study.scales import parse_margins
    from kolisten.evaluation.study.withholding import Withheld
    from kolisten.evaluation.trials import trial_kind_of

    if out and (sentences or systems or len(listeners or ()) > 1):
        raise InputError(
            "--out writes votes on the study as it is: give --listeners once, and no --sentences or --systems."
        )
    opened = _as_test(Environment.read().open_study(study), test)
    margins, settings = parse_margins(margin or []), opened.settings
    scale, kind = settings.scales_asked[0], trial_kind_of(settings.test)
    widest = scale.high if kind.relative else scale.high - scale.low
    if difference is None:
        difference = 0 if margins else (scale.high - scale.low) / 10
    if cer_difference is None:
        cer_difference = 0 if margins else _CER_DIFFERENCE
    if not 0 <= cer + cer_difference <= 1:
        raise InputError("--cer and --cer-difference are shares that add up to 1 at most.")
    if not difference <= _LARGEST_DIFFERENCE * widest:
        raise InputError(f"--difference can be at most {_LARGEST_DIFFERENCE * widest:g} on the scale {scale}.")
    for name, size in margins.items():
        if name not in (measures := simulated_measures(settings)):
            raise InputError(f"--margin {name}: only {' and '.join(measures)} can be simulated for this study.")
        if size >= (widest if name == "score" else 1):
            raise InputError(f"--margin {name}={size:g} would let any system pass. Give a smaller one.")

    clips = planned_clips(opened, systems, sentences)
    if out:
        withheld = Withheld.of(opened)
        clips = [
            clip for clip in opened.clips_to_deal("test") if not withheld.covers(opened.id, clip.sentence, clip.text)
        ]
        if not clips:
            raise InputError(
                "--out writes the study's sentences, and all of them are withheld. "
                "To try the report, leave out the study, so that the shipped one is used."
            )
    names = list(dict.fromkeys(clip.system for clip in clips))
    if kind.relative and len(names) < 2:
        raise InputError("A comparison needs two systems, and the study has one.")
    if settings.baseline and settings.baseline not in names:  # the planned systems have other names
        settings = settings.model_copy(update={"baseline": names[1]})
    anchors = [name for name, system in opened.systems.items() if system.anchor]
    truths = truths_for(clips, difference, cer, cer_difference, anchors, settings)
    scenario = Scenario(clips, truths, clips_each or settings.sitting, seed, settings, opened.companions)
    if out:
        _write_votes(opened, scenario, listeners[0] if listeners else _LISTENERS_OF_WRITTEN_VOTES, out)
    else:
        from kolisten.report.terminal.power import print_power

        print_power(scenario, sorted(set(listeners or ())), runs, margins)


def _as_test(study: "Study", test: TestName | None) -> "Study":
    """The study's clips in another test, with that test's usual settings. No manifest describes such a study."""
    from kolisten.evaluation.study.settings import Settings

    if test in (None, study.settings.test):
        return study
    kept = {name: getattr(study.settings, name) for name in ("language", "readings", "sitting", "restricted")}
    settings = Settings.model_validate({"test": test, **kept})
    # Under the study's own id, the report would set these votes aside as answers to another question.
    return replace(study, id=f"{study.id}-{test}", former_ids=(), settings=settings, manifest_sha256="")


def _write_votes(study: "Study", scenario: "Scenario", listeners: int, out: Path) -> None:
    from kolisten.evaluation.simulation.typed import simulated_votes
    from kolisten.storage.export import WRITERS, write_votes

    if out.suffix.lower() not in WRITERS:
        raise InputError(f"{out}: the name must end with one of {', '.join(WRITERS)}.")
    if out.exists() and not _holds_only_simulated_votes(out):
        raise InputError(
            f"{out} exists and is not a file of simulated votes, so it is left as it is. Give another name."
        )
    votes = simulated_votes(study, scenario, listeners)
    written = write_votes(out, votes)
    print(f"Wrote {written:,} simulated votes to {out}.")
    tell(f"Try: kolisten report {out} --out simulated-report")


def _holds_only_simulated_votes(path: Path) -> bool:
    from kolisten.evaluation.votes.importers.reading import read_votes

    try:
        return bool(read_votes(path)["simulated"].all())
    except InputError:
        return False
