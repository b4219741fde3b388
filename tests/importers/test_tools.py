"""Made-up tables in the layouts of real tools, and the command that a refusal ends with."""

import json
import shlex
from pathlib import Path
from random import Random

import pandas as pd
import pytest

from kolisten.evaluation.votes.design import Declared, design_of
from kolisten.evaluation.votes.importers.reading import read_votes
from kolisten.evaluation.votes.importers.sheet import UnclearTable

DATA = Path(__file__).parent / "data"
VOTES = [
    (f"p{listener}", system, f"s{sentence}", base + (listener + sentence) % 2)
    for listener in range(4)
    for sentence in range(3)
    for system, base in (("vits", 4), ("mms", 2))
]
MEANS = {"vits": 4.5, "mms": 2.5}


def means(table, column="score"):
    return table.groupby("system")[column].mean().round(3).to_dict()


def ends(table):
    scale = design_of(table).scale
    return scale.low, scale.high


def saved(folder, rows, header):
    pd.DataFrame(rows, columns=header.split(",")).to_csv(folder / "votes.csv", index=False)
    return folder / "votes.csv"


def as_guessed(path, **declared):
    with pytest.raises(UnclearTable, match="The columns are: ") as refusal:
        read_votes(path, declared=Declared(**declared))
    assert refusal.value.guess
    return read_votes(path, declared=refusal.value.guess)


@pytest.mark.parametrize(("name", "columns", "alpha", "beta", "scale"), [
    ("mturk_numbered_twin", {}, 3.833, 2, (1, 5)),
    ("mturk_numbered_twin", {"score": "Answer.rating"}, 3.833, 2, (1, 5)),
    ("p808_shuffled", {}, 4.375, 2.125, (1, 5)),
    ("qualtrics", {}, 3.833, 2, (1, 5)),
    ("jspsych", {}, 2.833, 1, (0, 4)),
    ("jspsych", {"score": "response"}, 2.833, 1, (0, 4)),
    ("webmushra_1to5", {}, 3.833, 2, (1, 5)),
    ("model_column", {"system": "voice"}, 3.833, 2, (1, 5)),
    ("extra_scale", {"score": "clarity", "score_pauses": "pauses"}, 4.5, 2.5, (1, 5)),
])  # fmt: skip
def test_a_tools_file(name, columns, alpha, beta, scale):
    table = read_votes(DATA / f"{name}.csv", declared=Declared(columns=columns))
    assert (means(table), ends(table)) == ({"alpha": alpha, "beta": beta}, scale)
    assert table.groupby("sentence")["system"].nunique().eq(2).all()
    assert all(table[name].notna().all() for name in columns if name.startswith("score"))


def test_both_bad_is_a_tie():
    assert read_votes(DATA / "arena.csv")["score"].eq(0).sum() == 6


@pytest.mark.parametrize(("name", "sentences"), [("no_sentence_id", 3), ("one_id_many_texts", 6)])
def test_the_text_is_the_sentence(name, sentences):
    table = read_votes(DATA / f"{name}.csv")
    assert table["sentence"].nunique() == len(table[["sentence", "reference"]].drop_duplicates()) == sentences


def test_two_spellings_keep_their_id(tmp_path):
    rows = [("p", "a", "s1", "삼십 분만 기다려 주세요", ""), ("p", "b", "s1", "30분만 기다려 주세요", "")]
    assert set(read_votes(saved(tmp_path, rows, "listener,system,sentence,reference,heard"))["sentence"]) == {"s1"}


def test_a_p808_batch_loses_its_trapping_and_gold_clips(tmp_path):
    header = "WorkerId,AssignmentStatus,Input.Q0,Input.TP,Input.TP_ANS,Input.gold_clips,Answer.t1," + ",".join(
        f"Answer.Q{n}_URL,Answer.q{n},Answer.audio_n_play_q{n}" for n in (1, 2, 3)
    )
    rows = []
    for listener, system, sentence, score in VOTES:
        heard = [(f"https://x.test/{system}/{sentence}.wav", score, 1), ("trap.wav", 1, 1), ("vits/gold.wav", 1, 1)]
        Random(len(rows)).shuffle(heard)
        rows.append([listener, "Submitted", "x.wav", "trap.wav", 1, "vits/gold.wav", 3, *sum(heard, ())])
    rows.append([rows[0][0], "Rejected", *rows[0][2:]])
    table = read_votes(saved(tmp_path, rows, header))
    assert (means(table), len(table)) == (MEANS, len(VOTES))


@pytest.mark.parametrize("answer", [
    lambda score: {"naturalness": score},
    lambda score: {"rating": {str(point): point == score for point in range(1, 6)}, "feedback": "ok"},
])  # fmt: skip
def test_a_crowd_forms_answers_in_one_cell(tmp_path, answer):
    rows = [(who, f"{system}/{text}.wav", json.dumps([answer(score)])) for who, system, text, score in VOTES]
    assert means(read_votes(saved(tmp_path, rows, "WorkerId,Input.audio_url,Answer.taskAnswers"))) == MEANS


def test_a_first_clip_without_a_number(tmp_path):
    rows = [
        (a[0], f"vits/{a[2]}.wav", f"mms/{a[2]}.wav", a[3], b[3]) for a, b in zip(VOTES[::2], VOTES[1::2], strict=True)
    ]
    assert means(read_votes(saved(tmp_path, rows, "WorkerId,Input.url,Input.url2,Answer.q,Answer.q2"))) == MEANS


def test_webmushras_likert_results_are_a_mos(tmp_path):
    rows = [("t", who, text, f" {score} ", system, 900) for who, system, text, score in VOTES]
    table = read_votes(saved(tmp_path, rows, "session_test_id,name,trial_id,stimuli_rating,stimuli,rating_time"))
    assert (means(table), design_of(table).test.name, table["listener"].nunique()) == (MEANS, "mos", 4)


def test_qualtrics_in_a_workbook_with_a_matrix_and_a_preview(tmp_path):
    clips = [(system, f"s{n}") for system in MEANS for n in (1, 2)]
    names = ["Status", "IPAddress", "ResponseId", *(f"Q1_{n}" for n in range(4))]
    asked = ["Response Type", "IP Address", "Response ID", *(f"How natural? - {a}_{b}" for a, b in clips)]
    rows = [asked, ["Survey Preview", "", "R_0", 1, 1, 1, 1], ["IP Address", "10.0.0.1", "R_1", 4, 5, 2, 3]]
    pd.DataFrame(rows, columns=names).to_excel(tmp_path / "votes.xlsx", index=False)
    table = read_votes(tmp_path / "votes.xlsx")
    assert (means(table), set(table["listener"]), list(table.filter(like="about:"))) == (MEANS, {"R_1"}, [])


def test_a_jspsych_survey_is_about_the_clip_before_it(tmp_path):
    rows = [("p0", "html-button-response", "<p>Welcome</p>", 0)]
    for who, system, text, score in VOTES:
        rows.append((who, "audio-keyboard-response", f"{system}/{text}.wav", "null"))
        rows.append((who, "survey-likert", "", json.dumps({"natural": score - 1, "similar": 0})))
    rows.append(("p0", "survey-text", "", json.dumps({"age": "31"})))
    path = saved(tmp_path, rows, "subject_id,trial_type,stimulus,response")
    for table in (as_guessed(path), read_votes(path, declared=Declared(columns={"score": "response.natural"}))):
        assert (means(table), ends(table)) == ({"vits": 3.5, "mms": 1.5}, (0, 4))


@pytest.mark.parametrize("header", ["listener,system,sentence,score", "who,voice,item,answer"])
def test_votes_on_a_later_sheet(tmp_path, header):
    votes = pd.DataFrame(VOTES, columns=header.split(","))
    with pd.ExcelWriter(tmp_path / "votes.xlsx") as book:
        pd.DataFrame({"system": list(MEANS), "sentence": 3, "score": 1, "category": "a"}).to_excel(
            book, sheet_name="Sum"
        )
        pd.DataFrame().to_excel(book, sheet_name="Empty")
        votes.to_excel(book, sheet_name="Raw data", index=False)
    assert means((as_guessed if "who" in header else read_votes)(tmp_path / "votes.xlsx")) == MEANS


def test_two_sheets_of_votes_are_not_mixed_up(tmp_path):
    votes = pd.DataFrame(VOTES, columns=["listener", "system", "sentence", "score"])
    with pd.ExcelWriter(tmp_path / "votes.xlsx") as book:
        votes.head(2).to_excel(book, sheet_name="Pilot")
        votes.to_excel(book, sheet_name="Main")
    assert len(as_guessed(tmp_path / "votes.xlsx")) == len(VOTES)
    assert len(read_votes(tmp_path / "votes.xlsx", declared=Declared(columns={"sheet": "pilot"}))) == 2


@pytest.mark.parametrize(("header", "row", "declared"), [
    ("userId,synthName,item,answer", lambda *vote: vote, {}),
    ("c1,c2,c3,c4", lambda *vote: vote, {}),
    ("id,age,Judge,condition,utt,grade", lambda who, *vote: (7, 30, who, *vote), {}),
    ("rater,voice,utterance,score,model", lambda *vote: (*vote, "predictor"), {}),
    ("rater,arm,utterance,score,system", lambda *vote: (*vote, "web"), {}),
    ("rater,file,mos", lambda who, system, text, score: (who, f"x/{system}/wavs/{text}.wav", score), {"test": "ab"}),
    ("rater,prompt,audio,mos", lambda who, system, text, score: (who, "a.wav", f"{system}/{text}.wav", score), {}),
    ("rater,system,sentence,score", lambda *vote: vote, {"columns": {"score": "mark", "voice": "system"}}),
    ("rater,system,sentence,score", lambda *vote: vote, {"test": "cmos", "positive": "a"}),
])  # fmt: skip
def test_the_guess_gives_the_right_votes(tmp_path, header, row, declared):
    table = as_guessed(saved(tmp_path, [row(*vote) for vote in VOTES], header), **declared)
    assert (means(table), table["listener"].nunique(), table["sentence"].nunique()) == (MEANS, 4, 3)


def test_the_guess_for_comparisons_and_dictations(tmp_path):
    rows = [(who, text, "vits", "mms", "left") for who, _, text, _ in VOTES]
    assert set(as_guessed(saved(tmp_path, rows, "user,prompt,left_voice,right_voice,pick"))["score"]) == {-1}
    rows = [(who, system, f"say {text}", "say so") for who, system, text, _ in VOTES]
    table = as_guessed(saved(tmp_path, rows, "user,voice,sentence,response"))
    assert (set(table["heard"]), table["reference"].nunique()) == ({"say so"}, 3)


@pytest.mark.parametrize(("codes", "scale"), [([99] * 6, (1, 5)), ([0] * 8, (1, 5)), ([-1, 99, 44] * 3, (1, 5))])
def test_a_scale_in_doubt_is_asked_for(tmp_path, codes, scale):
    rows = [*VOTES * 4, *(("p9", "mms", "s1", code) for code in codes)]
    table = as_guessed(saved(tmp_path, rows, "listener,system,sentence,score"))
    assert (means(table), ends(table)) == (MEANS, scale)


def test_another_tools_columns_do_not_pass_for_the_apps(tmp_path):
    rows = [(*vote, f"q{place}", "young") for place, vote in enumerate(VOTES)]
    table = read_votes(saved(tmp_path, rows, "listener,system,sentence,score,question_id,group"))
    assert (set(table["question_id"]), set(table["group"]), set(table["about:group"])) == ({""}, {""}, {"young"})


def test_an_unknown_header_below_a_title_is_found(tmp_path):
    (tmp_path / "votes.csv").write_text("Pilot\n\nwho,voice,item,answer\np1,reference,s1,4\np1,mms,s1,2\n")
    with pytest.raises(UnclearTable, match=r"The columns are: who, voice, item, answer\."):
        read_votes(tmp_path / "votes.csv")


@pytest.mark.slow
def test_report_accepts_the_command_that_its_refusal_ends_with(kolisten, tmp_path):
    path = saved(tmp_path, [*VOTES, *[("p9", "mms", "s1", 99)] * 3], "user id,synthName,item,answer")
    refused = kolisten("report", path)
    program, *arguments = shlex.split(refused.err.splitlines()[-1].strip("`"))
    assert (refused.code, program) == (2, "kolisten")
    assert "The columns are: user id, synthName, item, answer." in refused.err
    assert kolisten(*arguments, "--out", tmp_path / "report").code == 0
    systems = json.loads((tmp_path / "report" / "report.json").read_text())["systems"]
    assert {system["system"]: system["score"] for system in systems} == MEANS
