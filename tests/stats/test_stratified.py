import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kolisten
from kolisten.evaluation.stats.fits import Setup
from kolisten.evaluation.stats.stratified import stratified_shares
from tests.analysis.tables import proofread, timed


def steered():
    """Of 1,000 clips, 100 are suspects. 20 of 50 suspects are marked, and 1 of 50 others."""
    votes = proofread("a", faulty=[*range(20), 99], hearings=2)
    suspect, drawn = votes["sentence"].str[1:].astype(int) < 50, votes.index < 100
    groups = {"group": np.where(suspect, "suspect", "clean"), "group_size": np.where(suspect, 100, 900)}
    votes = votes.assign(**groups, round="1", round_size=1000)
    votes.loc[~drawn, ["group", "round", "group_size", "round_size"]] = "", "", np.nan, np.nan
    return votes[drawn | (votes["fault"] == 1)]


def test_each_group_counts_by_its_size_and_a_confirmation_not_at_all():
    system = kolisten.analyse(steered()).systems.loc["a"]
    assert system["fault_rate"] == pytest.approx(0.1 * 20 / 50 + 0.9 * 1 / 50)
    assert 0.02 < system["fault_rate_low"] < system["fault_rate"] < system["fault_rate_high"] < 0.13


def test_there_is_no_rate_until_every_group_has_an_answer():
    results = kolisten.analyse(steered().query("group != 'clean'"))
    assert results.measures.loc["a", ["fault_rate", "fault_rate_low", "rank_best"]].isna().all()


def test_the_recognisers_suspects_and_misses():
    votes = steered()
    refuting = votes[votes["sentence"] == "s0"].assign(fault=0, marks="", listener=["L3", "L4"], group="")
    votes = pd.concat([votes.drop(index=100), refuting.assign(vote_id=["x", "y"])])
    found = kolisten.analyse(votes).suspects.loc["a"]
    assert list(found[["suspects", "heard", "real", "missed"]]) == pytest.approx([100, 50, 19, 900 / 50])
    assert found["missed_low"] < 5 < 50 < found["missed_high"]


@pytest.mark.parametrize("faults", [0, 5])
def test_even_dealing_has_jeffreys_interval_from_each_clips_first_answer(faults):
    first = proofread("a", faulty=range(faults))
    again = proofread("a", faulty=range(100)).assign(listener="late", vote_id=lambda votes: votes["vote_id"] + "+")
    system = kolisten.analyse(pd.concat([timed(again, "2026-02-01"), timed(first)])).systems.loc["a"]
    low, high = stats.beta.interval(0.95, faults + 0.5, 100 - faults + 0.5)
    expected = [faults / 100, low if faults else 0, high]
    assert list(system[["fault_rate", "fault_rate_low", "fault_rate_high"]]) == pytest.approx(expected, abs=1e-3)


def test_one_strict_listener_widens_the_interval():
    spread, one = (kolisten.analyse(proofread("a", faulty)).systems for faulty in (range(15), range(0, 75, 5)))
    assert one["fault_rate"].item() == pytest.approx(spread["fault_rate"].item())
    assert one["fault_rate_high"].item() > 2 * spread["fault_rate_high"].item()


@pytest.mark.slow
def test_new_groups_midway_do_not_bias_the_rate():
    rng, outcomes = np.random.default_rng(0), []
    faulty = np.arange(300) < 30
    for _ in range(50):
        unheard, parts = np.ones(300, bool), []
        for name in "12":
            flagged, left = rng.random(300) < np.where(faulty, 0.8, 0.1), unheard.sum()
            for group, members in (("suspect", unheard & flagged), ("clean", unheard & ~flagged)):
                drawn = rng.permutation(np.flatnonzero(members))[:35]
                unheard[drawn] = False
                sizes = {"group": group, "group_size": members.sum(), "round": name, "round_size": left}
                parts.append(pd.DataFrame({"sentence": drawn, "fault": faulty[drawn] * 1.0, **sizes}))
        votes = pd.concat(parts, ignore_index=True).assign(system="a", listener=lambda votes: votes.index % 7)
        fit = stratified_shares(votes, "fault_rate", Setup())
        outcomes.append((fit.values[0], fit.low[0] <= 0.1 <= fit.high[0]))
    value, held = np.mean(outcomes, axis=0)
    assert (value, held >= 0.9) == (pytest.approx(0.1, abs=0.007), True)
