"""Predictor columns in a table of votes, and a study's metrics."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from kolisten.evaluation.asr.transcripts.matching import store_metric
from tests.asr.constructed import PLAIN, listen, study_of


@pytest.fixture(scope="module")
def votes():
    """Clips have from two to five votes, so a mean over clips differs from a mean over votes."""
    rng, rows = np.random.default_rng(0), []
    for system, level in {"a": 2.0, "b": 2.8, "c": 3.0, "d": 4.2}.items():
        for sentence in range(10):
            truth = level + rng.normal(0, 0.5)
            measured = {"UTMOS": truth + rng.normal(0.2, 0.3), "MCD": 12 - 2 * truth + rng.normal(0, 0.3)}
            for listener in range(2 + sentence % 4):
                score = np.clip(round(truth + rng.normal(0, 0.6)), 1, 5)
                rows.append(
                    {"listener": f"L{listener}", "system": system, "sentence": sentence, "score": score, **measured}
                )
    return pd.DataFrame(rows)


@pytest.fixture
def report(kolisten, tmp_path):
    def run(table, *options):
        table.to_csv(tmp_path / "votes.csv", index=False)
        done = kolisten("report", "votes.csv", *options)
        assert done.code == 0, done.err
        document = json.loads((tmp_path / "report/report.json").read_text(encoding="utf-8"))
        return document, (tmp_path / "report/report.html").read_text(encoding="utf-8")

    return run


def test_the_challenges_figures_need_no_study(kolisten, report, votes):
    document, page = report(votes)
    clips = votes.groupby(["system", "sentence"])[["UTMOS", "score"]].mean()
    systems = clips.groupby("system").mean()
    found = {row["level"]: row for row in document["predictors"]["agreement"] if row["name"] == "UTMOS"}
    for level, table in (("clip", clips), ("system", systems)):
        x, y = table["UTMOS"], table["score"]
        expected = [
            len(x),
            stats.pearsonr(x, y)[0],
            stats.spearmanr(x, y)[0],
            stats.kendalltau(x, y)[0],
            ((x - y) ** 2).mean(),
        ]
        assert [found[level][key] for key in ("points", "lcc", "srcc", "ktau", "mse")] == pytest.approx(expected)
        assert all(f"{value:.3f}" in page for value in expected[1:])
    means = {row["system"]: row["mean"] for row in document["predictors"]["means"] if row["name"] == "UTMOS"}
    assert means == pytest.approx(systems["UTMOS"].to_dict())
    verified = kolisten("verify", "report")
    assert (verified.code, "predictors have no run, and were not checked" in verified.out) == (0, True)


def test_lower_is_better_turns_the_ranking_round(report, votes):
    def best(document):
        return {row["name"]: row["order"][0] for row in document["asr_details"]["orders"]}

    votes = votes.assign(pred_roughness=votes["MCD"])
    assert best(report(votes)[0]) == {"UTMOS": "d", "MCD": "d", "pred_roughness": "a"}
    document, _ = report(votes, "--lower-is-better", "Pred_Roughness")
    assert best(document) == {"UTMOS": "d", "MCD": "d", "pred_roughness": "d"}
    assert next(row["system"] for row in document["predictors"]["means"] if row["name"] == "MCD") == "d"
    assert {(row["lcc"] < 0, row["mse"]) for row in document["predictors"]["agreement"] if row["name"] == "MCD"} == {
        (True, None)
    }


def test_an_unknown_name_is_refused(kolisten, tmp_path, votes):
    votes.to_csv(tmp_path / "votes.csv", index=False)
    done = kolisten("report", "votes.csv", "--lower-is-better", "MDC")
    assert (done.code, "There are: UTMOS, MCD" in done.err) == (2, True)


def test_missing_values_are_left_out_and_two_systems_give_no_correlation(report, votes):
    document, _ = report(votes.assign(UTMOS=votes["UTMOS"].where(votes["system"] < "c"), MCD=np.nan))
    found = [(row["name"], row["points"], row["lcc"] is None) for row in document["predictors"]["agreement"]]
    assert found == [("UTMOS", 20, False), ("UTMOS", 2, True)]


def test_a_studys_metric_may_be_lower_is_better(report, tmp_path):
    study = study_of(tmp_path / "study", PLAIN)
    store_metric(study, "MCD", {clip: 4 + (clip.system == "bravo") for clip in study.clips})
    table = listen(study, lambda clip, _: clip.text, score=lambda clip: 8 - 3 * (clip.system == "bravo"))
    document, _ = report(table, "--study", "study", "--lower-is-better", "MCD")
    [order] = (row for row in document["asr_details"]["orders"] if row["against"] == "score")
    assert (order["order"], order["agreed"]) == (["alpha", "bravo"], 1)
    assert order["settled"] == sum(row["better"] is not None for row in document["pairs"] if row["measure"] == "score")
