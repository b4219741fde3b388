"""The part of the calibration benchmark in which panels drift, or sentences and speakers differ.

python -m benchmarks.calibration_panels [RUNS]
"""

import sys

import numpy as np
import pandas as pd

from kolisten.evaluation.simulation.opinions import EFFECTS, NOISE
from kolisten.evaluation.stats.adjusted import adjusted_means
from kolisten.evaluation.stats.fits import Setup
from kolisten.evaluation.stats.intervals import pair_tests
from kolisten.evaluation.stats.standard_errors import ALPHA

LOWEST, HIGHEST, MOST_FALSE_WINNERS = 0.93, 0.97, 0.07
SENTENCES, TRIALS_EACH, SCALE = 100, 20, 4  # the scale's length, as from 1 to 5
LENIENCE, EASE, SPEAKER_EFFECT, SPEAKERS = 0.7, 1.0, 0.3, 10  # in points


def dealt(listeners, rng):
    """Each listener hears different sentences, half of them in system 0 and half in system 1."""
    return pd.DataFrame(
        {
            "listener": np.repeat(np.arange(listeners), TRIALS_EACH),
            "system": np.tile(np.arange(TRIALS_EACH) % 2, listeners),
            "sentence": np.concatenate([rng.choice(SENTENCES, TRIALS_EACH, replace=False) for _ in range(listeners)]),
        }
    )


def drifting_panels(votes, rng):
    """Three panels hear systems 0 and 1, 1 and 2, and 2 and 3. The last is more lenient."""
    panel = votes["listener"] * 3 // votes["listener"].nunique()
    return votes.assign(system=votes["system"] + panel, shift=LENIENCE * (panel == 2))


def unequal_sentences(votes, rng):
    """System 1 has only the easy half of the sentences."""
    sentence = votes["sentence"].where(votes["system"] == 0, votes["sentence"] % (SENTENCES // 2))
    return votes.assign(sentence=sentence, shift=EASE * (sentence < SENTENCES // 2))


def speakers(votes, rng):
    """Each system clones some speakers better than others."""
    speaker = votes["sentence"] % SPEAKERS
    return votes.assign(speaker=speaker, shift=rng.normal(0, SPEAKER_EFFECT, (SPEAKERS, 2))[speaker, votes["system"]])


ROWS = [(design, listeners) for design in (drifting_panels, unequal_sentences, speakers) for listeners in (30, 90)]


def calibrate(design, listeners, runs):
    """For equal systems: how often the first less the last holds zero, and how often any pair has a winner."""
    rng, outcomes = np.random.default_rng([listeners, *design.__name__.encode()]), []
    for _ in range(runs):
        votes = design(dealt(listeners, rng), rng)
        effects = rng.normal(0, NOISE, len(votes))
        for columns, deviation in EFFECTS.items():
            effects += rng.normal(0, deviation, votes[list(columns)].max() + 1)[tuple(votes[name] for name in columns)]
        votes["score"] = (SCALE * effects + votes["shift"]).round()
        fit = adjusted_means(votes, "score", Setup(("listener", "speaker" if "speaker" in votes else "sentence")))
        (low, high, p), plain, last = fit.pairs.test(), pair_tests(votes, "score", rates=False), len(fit.systems) - 2
        held = plain["low"][last] <= 0 <= plain["high"][last]
        outcomes.append((low[last] <= 0 <= high[last], held, (p < ALPHA).any(), (plain["p"] < ALPHA).any()))
    return np.mean(outcomes, axis=0)


def print_table(runs):
    """Gives the targets that were missed."""
    print(f"\nPer cent of {runs} runs with equal systems: ours (plain means over listeners and sentences).\n")
    print("| design | listeners | the difference's interval holds the truth | false winners |")
    missed = []
    for design, listeners in ROWS:
        held, plain_held, false, plain_false = 100 * calibrate(design, listeners, runs)
        name = design.__name__.replace("_", " ")
        print(f"| {name} | {listeners} | {held:.1f} ({plain_held:.0f}) | {false:.1f} ({plain_false:.0f}) |", flush=True)
        if not (LOWEST <= held / 100 <= HIGHEST and false / 100 <= MOST_FALSE_WINNERS):
            missed.append(f"{name} at {listeners}")
    return missed


if __name__ == "__main__":
    missed = print_table(int(sys.argv[1]) if sys.argv[1:] else 1000)
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)
