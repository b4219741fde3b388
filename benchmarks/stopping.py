"""How many listeners it takes to find the best of 8 systems, with `--stop-when best` and with even dealing.

python -m benchmarks.stopping [STUDIES]
"""

import sys
from datetime import UTC, datetime
from random import Random

import numpy as np
import pandas as pd
from pydantic_core import to_json

from kolisten.evaluation.analysis.comparisons import undisputed_verdicts
from kolisten.evaluation.analysis.looks import Monitoring
from kolisten.evaluation.analysis.rules import Rules
from kolisten.evaluation.analysis.stopping import decide
from kolisten.evaluation.simulation.panel import Dealing, Panel, clips_heard
from kolisten.evaluation.simulation.scenario import Scenario, Truth, placeholder_clips
from kolisten.evaluation.study.scales import OVERALL
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.votes.decisions import stopping_state_of
from kolisten.evaluation.votes.design import Declared
from kolisten.evaluation.votes.importers.reading import tidy_votes

SYSTEMS, SENTENCES, CLIPS_EACH, MOST_LISTENERS = 8, 100, 20, 400
BEST_SCORE, STEP = 8, 0.5
LISTENERS_A_LOOK = 4
MOST_SHARE = 0.5  # of the listeners that even dealing takes


def scenario_of(seed, systems=SYSTEMS, step=STEP):
    truths = {f"system {number + 1}": Truth(BEST_SCORE - step * number) for number in range(systems)}
    settings = Settings(stop_when="best", dictation=False, sitting=CLIPS_EACH)
    return Scenario(placeholder_clips(systems, SENTENCES, 20), truths, CLIPS_EACH, seed, settings)


def arrivals(scenario, retired):
    """After every few listeners: their number, and all votes so far. `retired()` gives the systems not to deal."""
    dealing, rng, parts = Dealing(scenario, Random(scenario.seed)), np.random.default_rng([scenario.seed, 1]), []
    for listeners in range(LISTENERS_A_LOOK, MOST_LISTENERS + 1, LISTENERS_A_LOOK):
        heard = clips_heard(dealing.sittings(range(listeners - LISTENERS_A_LOOK, listeners), retired()))
        parts.append(Panel(heard, scenario).answer(rng, sentence_seed=scenario.seed))
        yield listeners, pd.concat(parts, ignore_index=True)


def with_retiring(scenario):
    """The listeners and the winner, by the rule that the server applies. The winner is None if there was no end."""
    study, made = scenario.study, []
    for listeners, votes in arrivals(scenario, lambda: stopping_state_of(made).retired):
        table = tidy_votes(
            votes[["listener", "system", "sentence", "score"]], Declared(scale=(OVERALL.low, OVERALL.high))
        )
        # Only a row of the app's own, which has a vote id, carries decisions.
        table.loc[0, ["vote_id", "decisions"]] = "first", to_json(made).decode()
        made.extend(decide(table, study, datetime.now(UTC)))
        assert len({decision.key for decision in made}) == len(made), "the rule did not see its earlier decisions"
        if stopping_state_of(made).closed:
            return listeners, made[-1].against
    return MOST_LISTENERS, None


def with_even_dealing(scenario):
    """Every system is dealt until one beats all the others under the same sequential test."""
    for listeners, votes in arrivals(scenario, frozenset):
        wins = undisputed_verdicts(votes, Rules(looks=Monitoring("watched")), "score").pairs["better"].value_counts()
        if len(wins) and wins.iloc[0] == len(scenario.truths) - 1:
            return listeners, wins.index[0]
    return MOST_LISTENERS, None


def main(studies=20):
    print(f"{studies} studies of {SYSTEMS} systems that are {STEP} apart, cut off at {MOST_LISTENERS} listeners.\n")
    print("| dealing | mean listeners | median | wrong winners | cut off |")
    means, wrong = [], []
    for name, run in (("retiring", with_retiring), ("even", with_even_dealing)):
        listeners, winners = zip(*(run(scenario_of(seed)) for seed in range(studies)), strict=True)
        means.append(np.mean(listeners))
        wrong.append(sum(winner not in (None, "system 1") for winner in winners))
        print(
            f"| {name} | {means[-1]:.0f} | {np.median(listeners):.0f} | {wrong[-1]} | {winners.count(None)} |",
            flush=True,
        )
    print(f"\nRetiring takes {means[0] / means[1]:.0%} of the listeners.")
    sys.exit("The target is missed." if means[0] > MOST_SHARE * means[1] or wrong[0] > wrong[1] else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
