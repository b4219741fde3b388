import io

import numpy as np
import pandas as pd
import pytest

import kolisten
from kolisten.evaluation.analysis.analyse import analyse
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.marks import Readings
from kolisten.evaluation.votes.design import Declared
from kolisten.storage.votes import votes_frame
from tests.analysis.tables import compared, crossed, dictations, proofread, typed
from tests.helpers import make_vote, outside_data

SYSTEMS = ["votes", "listeners", "score", "score_low", "score_high", "cer", "cer_low", "cer_high", "cer_raw"]
SYSTEMS += ["score_adjusted", "score_adjusted_low", "score_adjusted_high"]
PAIRS = ["system_a", "system_b", "measure", "difference", "low", "high", "p"]


def test_the_tables_have_their_promised_shape_and_the_votes_are_untouched():
    votes = votes_frame(typed())
    before = votes.copy(deep=True)
    results = analyse(votes)
    assert (list(results.systems.columns), list(results.systems.index)) == (SYSTEMS, ["alpha", "bravo"])
    assert list(results.pairs.columns) == PAIRS
    for measure, pair in results.pairs.set_index("measure").iterrows():
        figures = results.systems[results.ranked_by(measure)]
        assert pair["difference"] == pytest.approx(figures[pair["system_a"]] - figures[pair["system_b"]])
    assert list(results.pairs["measure"]) == ["score", "cer"]
    pd.testing.assert_frame_equal(votes, before)
    assert votes.attrs == {}


def test_rates_are_pooled_and_the_mean_over_sentences_is_beside_them():
    long = dictations("30분 기다리세요", "40분 기다리세요")  # of 8 syllables: 0 and 1 wrong; as written, 2 and 2
    short = dictations("네요", reference="예요", sentence="s2")  # 1 of 2
    figures = analyse(pd.concat([long, short])).measures.loc["alpha"]
    assert figures["cer"] == pytest.approx(2 / 18)
    assert figures["cer_mean"] == pytest.approx((1 / 16 + 1 / 2) / 2)
    assert figures["cer_raw"] == pytest.approx(5 / 18)
    assert figures["spelling_effect"] == pytest.approx(3 / 18)
    assert figures["wer"] == pytest.approx(2 / 7)
    assert figures["perfect"] == pytest.approx(1 / 3)
    assert 0 < figures["sound_error_rate"] < figures["cer"]


def test_an_empty_answer_is_all_wrong_even_when_pandas_reads_it_as_nan():
    text = dictations("", "삼십 분 기다리세요").to_csv(index=False)
    assert analyse(pd.read_csv(io.StringIO(text))).systems["cer"].item() == 8 / 16


def test_stored_counts_are_not_trusted_unless_the_text_is_withheld():
    stale = make_vote(errors=5, raw_errors=5)
    withheld = make_vote(sentence="s2", reference="", heard="", errors=2, length=12, raw_errors=3, raw_length=12)
    figures = analyse(votes_frame([stale, withheld]).assign(ref_sha256=["", "abc"])).systems.loc["alpha"]
    assert (figures["cer"], figures["cer_raw"]) == (2 / 20, 3 / 20)


def test_a_votes_readings_reach_the_scorer():
    votes = dictations("타이레놀 두 정", reference="TYL 두 정")
    readings = Readings(letters={"TYL": ("타이레놀",)}).model_dump_json()
    assert analyse(votes).systems["cer"].item() > 0
    assert analyse(votes.assign(readings=readings)).systems["cer"].item() == 0


def test_a_repeat_counts_for_the_score_but_not_for_cer():
    figures = analyse(votes_frame([make_vote(score=8), make_vote(score=2, heard="", first_hearing=False)])).systems
    assert figures.loc["alpha", ["votes", "score", "cer"]].tolist() == [2, 5, 0]


def test_practice_checks_and_doubles_are_not_counted():
    vote = make_vote(score=8)
    results = analyse(
        votes_frame([vote, make_vote(kind="practice"), make_vote(kind="attention", system="check")]).iloc[[0, 0, 1, 2]]
    )
    assert results.systems[["votes", "score"]].to_dict("index") == {"alpha": {"votes": 1, "score": 8}}
    assert (results.counts.duplicates, results.counts.practice, results.counts.attention) == (1, 1, 1)


@pytest.mark.parametrize(
    ("failed", "allowed", "excluded"), [(1, 1, False), (2, 1, True), (1, 0, True), (3, None, False)]
)
def test_only_the_declared_rule_excludes(failed, allowed, excluded):
    checks = [
        make_vote(listener="L0", kind="attention", attention_passed=number >= failed, allowed_failures=allowed)
        for number in range(4)
    ]
    results = analyse(votes_frame([*typed(), *checks, checks[0]]))
    assert set(results.systems["listeners"]) == {12 - excluded}
    assert [(e.listener, e.checks, e.failed, e.votes) for e in results.selection.excluded] == [
        ("L0", 4, failed, 5)
    ] * excluded


def test_studies_are_never_pooled():
    with pytest.raises(InputError, match=r"pilot \(1 votes\), tones \(1 votes\)"):
        analyse(votes_frame([make_vote(), make_vote(study="pilot")]))


def test_systems_given_as_numbers_stay_numbers():
    results = analyse(crossed({10: 7, 2: 3}))
    assert results.systems.loc[10, "score"] > results.systems.loc[2, "score"]
    assert {*results.pairs.loc[0, ["system_a", "system_b"]]} == {2, 10}


@pytest.mark.parametrize("dtype", [object, "category", "string"])
def test_any_type_of_column_and_any_order_give_the_same(dtype):
    votes = votes_frame(typed())[["listener", "system", "sentence", "score", "reference", "heard"]]
    shuffled = votes.sample(frac=1, random_state=0).astype(dtype).set_axis([0] * len(votes))
    pd.testing.assert_frame_equal(analyse(shuffled).measures, analyse(votes).measures)


def test_what_cannot_be_known_is_nan():
    alone = analyse(crossed(listeners=1))
    assert alone.systems["score"].notna().all()
    assert alone.systems[["score_low", "score_high", "cer", "cer_raw"]].isna().all(axis=None)
    assert alone.pairs[["low", "high", "p"]].isna().all(axis=None)
    nothing = analyse(votes_frame([]))
    assert (list(nothing.systems.columns), list(nothing.pairs.columns), len(nothing.systems)) == (SYSTEMS, PAIRS, 0)


@pytest.mark.parametrize(
    ("votes", "message"),
    [
        ("votes.csv", "must be a pandas DataFrame"),
        (crossed().drop(columns="sentence"), 'no column is called "sentence"'),
        (crossed().drop(columns="score"), "needs a score column"),
        (crossed().assign(Score=1), "more than one column is called score"),
        (crossed().assign(system=np.nan), "system is empty"),
        (dictations("네", reference="?!"), "row 0: the reference '\\?!' has no letters"),
        (dictations("네" * 10_001), "longer than 10,000 characters"),
        (crossed(listeners=30).assign(system=range(600)), "600 systems"),
    ],
)
def test_bad_input(votes, message):
    with pytest.raises(InputError, match=message):
        analyse(votes)


def test_breakdowns_by_category_tag_numbers_and_sharing():
    numeric = dictations("", "30분 기다리세요", reference="30분 기다리세요", category="접수", tags="숫자+단위 | 연음")
    other = dictations("예요", reference="예요", sentence="s2", tags="연음", held_out=True)
    found = analyse(pd.concat([numeric, other])).breakdowns
    assert {name: table["cer"].droplevel("system").to_dict() for name, table in found.items()} == {
        "category": {"접수": 8 / 16},
        "tag": {"숫자+단위": 8 / 16, "연음": 8 / 18},
        "numbers": {"with numbers": 8 / 16, "without numbers": 0},
        "held_out": {"public": 8 / 16, "held out": 0},
    }


def test_comparisons_and_proofreading_are_broken_down_by_speaker():
    parts = [compared({("a", "b"): lead}).assign(speaker=name) for name, lead in (("p1", 1), ("p2", -1))]
    pairs = pd.concat(parts).assign(sentence=lambda votes: votes["speaker"] + votes["sentence"])
    scores = kolisten.analyse(pairs, positive="b").breakdowns["speaker"].xs("a", level="system")
    assert (list(scores["score"]), list(scores["votes"])) == (pytest.approx([0.5, -0.5], abs=0.15), [120, 120])

    marks = proofread("a", range(10)).assign(speaker=["p1"] * 50 + ["p2"] * 50)
    rates = kolisten.analyse(marks).breakdowns["speaker"]
    assert list(rates["fault_rate"]) == pytest.approx([10 / 50, 0])


def test_the_voice_conversion_challenge():
    systems = analyse(pd.read_csv(outside_data("vcc2020_quality.csv"))).systems
    assert (systems["score_adjusted"] - systems["score"]).abs().max() < 0.03
    systems = systems.loc[[f"team{number}_intra" for number in (34, 10, 13, 22, 14)]]
    assert list(systems["votes"]) == [430] * 5
    assert list(systems["score"]) == pytest.approx([4.712, 4.321, 4.242, 3.558, 1.400], abs=5e-4)
    half_widths = (systems["score_high"] - systems["score_low"]) / 2
    assert list(half_widths) == pytest.approx([0.113, 0.223, 0.214, 0.270, 0.164], abs=5e-4)


def test_speech_in_noise():
    systems = analyse(pd.read_csv(outside_data("speech_in_noise_dictation.csv"))).systems
    assert systems["cer_raw"].to_dict() == {"snr5": 4122 / 38862, "snr0": 6633 / 38862, "snr-5": 17884 / 38862}


def test_english_leads_with_words():
    votes = dictations("it costs $42", "it costs forty two collars", reference="It costs forty two dollars.")
    results = kolisten.analyse(pd.concat([votes[:1], votes[1:].assign(system="bravo")]), language="en")
    assert (results.error_measure, list(results.pairs["measure"])) == ("wer", ["wer", "cer"])
    assert results.systems["wer"].to_dict() == {"alpha": 0, "bravo": 1 / 5}
    assert kolisten.score("It costs forty two dollars", "it costs $42", language="en").cer == 0


def test_a_stray_score_is_left_out_with_a_warning_or_refused_on_a_declared_scale():
    votes = crossed({"alpha": 3, "bravo": 3}).assign(score=lambda votes: votes["score"].clip(1, 5))
    votes.loc[7, "score"] = 99
    with pytest.warns(UserWarning, match="99"):
        assert kolisten.analyse(votes).systems["votes"].sum() == len(votes) - 1
    with pytest.raises(InputError, match="row 7"):
        kolisten.analyse(votes, scale=(1, 5))


@pytest.mark.parametrize(
    ("typed_instead", "errors"), [("삼십 분 기다리세요" + "요" * 500, 8), ("tkatlq qns rlekfltpdy", 0)]
)
def test_one_answer_adds_no_more_errors_than_its_sentence_is_long(typed_instead, errors):
    system = analyse(dictations(*["삼십 분 기다리세요"] * 9, typed_instead)).measures.loc["alpha"]
    assert (system["cer"], system["spelling_effect"]) == (errors / 80, 0)
    assert max(system["wer"], system["sound_error_rate"]) <= 1 / 10
    assert system["cer_raw"] == (500 / 80 if errors else 0)


def test_mushras_reference_and_anchors_are_no_systems():
    votes = crossed({"a": 7, "b": 5, "anchor35": 1, "reference": 20}).eval("score = score * 10")
    results = analyse(votes, Declared(test="mushra"))
    assert (results.counts.systems, results.contenders) == (2, ("a", "b"))
    assert results.measures["score_rank_best"].dropna().to_dict() == {"a": 1, "b": 2}


def test_an_answer_is_scored_once_however_often_the_votes_are_analysed():
    first, again = (analyse(dictations("삼십 분 기다려요", *more)).rows["scored"] for more in ([], ["네"]))
    assert first[0] is again[0]


def test_a_listener_who_skipped_every_check_is_left_out():
    results = analyse(votes_frame(typed()).assign(dodged_checks=lambda votes: votes["listener"] == "L0"))
    assert (results.selection.dodged, set(results.systems["listeners"])) == ({"L0": 5}, {11})
