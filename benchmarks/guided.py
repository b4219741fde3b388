"""What a recogniser's flags gain in a proofreading, with the real dealer and estimator and scripted listeners.

Run it from the project's root as `python -m benchmarks.guided [STUDIES]`. It exits with 1 if a target is missed.
"""

import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from statistics import fmean
from typing import NamedTuple

from kolisten.evaluation.asr.main_recogniser import clip_cers
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.listening.strata import ClipCers
from kolisten.evaluation.simulation.opinions import NOTICED, SLIPS
from kolisten.evaluation.stats.fits import Setup
from kolisten.storage.votes import votes_frame
from tests.listening.simulated import Room, make_clips

CLIPS, FAULTY, ANSWERS, LISTENERS = 2000, 0.05, 400, 5
COLUMNS = ["system", "sentence", "listener", "fault", "round", "group", "group_size", "round_size", "time"]
GOOD, USELESS = (0.8, 0.1), (0.2, 0.2)  # the shares of faulty and of clean clips that a recogniser flags
# The recogniser of each stretch of the answers. None stands for no transcripts.
EVEN, GUIDED, MISLED = "even dealing", "flags 80% and 10%", "a useless recogniser"
ARMS = {EVEN: [None], GUIDED: [GOOD], MISLED: [USELESS], "transcribed again midway": [USELESS, GOOD]}


class Outcome(NamedTuple):
    confirmed: float  # faulty clips that two listeners marked
    width: float
    holds: float  # whether the interval holds the truth
    error: float


def proofread(faulty: Sequence[bool], transcripts: Sequence[Sequence[float] | None], seed: int) -> Outcome:
    """One study of one system. Each of `transcripts` has every clip's CER, and serves an equal part of the answers."""
    rng, clips = Random(seed), make_clips(len(faulty), "a")
    wrong = {clip.sentence for clip, is_faulty in zip(clips, faulty, strict=True) if is_faulty}

    def script(played):
        if played[0].sentence in wrong:
            return {"scores": (), "marks": (0,) * (rng.random() < NOTICED)}
        return {"scores": (), "marks": (rng.randrange(3),) * (rng.random() < SLIPS)}

    room = None
    for cers in transcripts:
        by_clip = {("a", clip.sentence): cer for clip, cer in zip(clips, cers or (), strict=False)}
        if room:
            room.cers = by_clip
            room.restart()
        room = room or Room(clips, seed, by_clip, test="proofread")
        for _ in range(ANSWERS // len(transcripts)):
            room.vote(f"L-{rng.randrange(LISTENERS)}", more=True, script=script)

    rows = votes_frame(room.records)[COLUMNS].astype({"time": "datetime64[us, UTC]"})
    # Every answer counts here. The interval is the ordinary one: the sequential one would flatter the coverage.
    fit = room.dealer.kind.estimate(rows, "fault_rate", Setup())
    marks = Counter(vote.sentence for vote in room.records if vote.marked)
    truth = fmean(NOTICED if is_faulty else SLIPS for is_faulty in faulty)
    [low], [high] = fit.low, fit.high
    confirmed = sum(marks[sentence] >= 2 for sentence in wrong)
    return Outcome(confirmed, high - low, low <= truth <= high, fit.values[0] - truth)


def simulated(recognisers: Sequence[tuple[float, float] | None], seed: int) -> Outcome:
    rng = Random(f"clips/{seed}")
    faulty = [rng.random() < FAULTY for _ in range(CLIPS)]
    transcripts = [
        flags and [rng.uniform(0.02, 0.5) * (rng.random() < flags[not is_faulty]) for is_faulty in faulty]
        for flags in recognisers
    ]
    return proofread(faulty, transcripts, seed)


def planted(cers: ClipCers, *, guided: bool, seed: int) -> Outcome:
    """Each clip's CER is drawn from a recogniser's on real speech. Systems named `…-faulty` have a planted fault."""
    rng = Random(f"clips/{seed}")
    real = {bad: [cer for (name, _), cer in cers.items() if name.endswith("-faulty") == bad] for bad in (False, True)}
    faulty = [rng.random() < FAULTY for _ in range(CLIPS)]
    return proofread(faulty, [[rng.choice(real[is_faulty]) for is_faulty in faulty] if guided else None], seed)


def compare(arms: dict[str, Callable[..., Outcome]], studies: int) -> dict[str, Outcome]:
    means = {
        name: Outcome(*map(fmean, zip(*(run(seed=seed) for seed in range(studies)), strict=True)))
        for name, run in arms.items()
    }
    print(f"{f'{studies} studies each':26}{'confirmed':>10}{'ratio':>7}{'width':>8}{'ratio':>7}{'holds':>7}{'bias':>8}")
    for name, (confirmed, width, holds, error) in means.items():
        found, wider = confirmed / means[EVEN].confirmed, width / means[EVEN].width
        print(f"{name:26}{confirmed:10.1f}{found:7.2f}{width:8.2%}{wider:7.2f}{holds:7.1%}{error:+8.2%}")
    return means


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("studies", type=int, nargs="?", default=200)
    parser.add_argument("--planted", metavar="STUDY", help="a transcribed study of `benchmarks.planted_clips`")
    options = parser.parse_args()
    if options.planted:
        cers = clip_cers(load_study(options.planted))
        ways = {EVEN: False, "real speech": True}
        compare({name: partial(planted, cers, guided=way) for name, way in ways.items()}, options.studies)
        return 0
    means = compare({name: partial(simulated, recognisers) for name, recognisers in ARMS.items()}, options.studies)
    even, guided, misled = means[EVEN], means[GUIDED], means[MISLED]
    print("Targets: good flags confirm 2.5 times as many, with no wider an interval; useless ones widen it by at most")
    print("1.3; every guided interval holds the truth in 93% of studies.")
    met = guided.confirmed >= 2.5 * even.confirmed and guided.width <= even.width and misled.width <= 1.3 * even.width
    return 0 if met and all(mean.holds >= 0.93 for name, mean in means.items() if name != EVEN) else 1


if __name__ == "__main__":
    sys.exit(main())
