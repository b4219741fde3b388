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
from tests.helpers import outside_data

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
    ("annotator,system,sentence,rating", lambda *vote: (*vote[:3], json.dumps([{"rating": vote[3]}])), {}),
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


@pytest.mark.parametrize(
    ("codes", "scale"), [([99] * 6, (1, 5)), ([0] * 8, (1, 5)), ([-1, 99, 44] * 3, (1, 5)), (["skip"], (1, 5))]
)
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


def played(system, text):
    return f"https://x.test/{system}/{text}.wav"


def screens(trial_type, stimulus, answer):
    """jsPsych's rows: each listener's instructions, then the clips."""
    for place, (_, system, text, score) in enumerate(VOTES):
        if place % 6 == 0:
            yield "html-button-response", 0, "<p>Welcome</p>", 0
        yield trial_type, 1 + place % 6, stimulus.format(played(system, text)), answer(score)


@pytest.mark.parametrize(("header", "rows"), [
    ("trial_type,trial_index,stimulus,response", screens("audio-keyboard-response", "{}", int)),
    ("trial_type,trial_index,stimulus,button_pressed", screens("audio-slider", "{}", int)),
    ("trial_type,trial_index,stimulus,response", screens("html-slider", '<audio controls src="{}"></audio>', int)),
    ("session_test_id,name,trial_id,stimuli_rating,stimuli", [("t", p, "mos", x, f"{a}_{b}") for p, a, b, x in VOTES]),
    ("rater,system,sentence,score", [(p, a, f"{b[1]}.0", x) for p, a, b, x in VOTES]),
])  # fmt: skip
def test_listeners_and_clips_that_a_tool_only_implies(tmp_path, header, rows):
    table = read_votes(saved(tmp_path, list(rows), header))
    assert (means(table), table["listener"].nunique()) == (MEANS, 4)
    assert set(table["sentence"].str.removeprefix("s")) == {"0", "1", "2"}


def test_a_qualtrics_loop_with_its_choices_in_words(tmp_path):
    asked = ["Response ID", *(f"{played(system, text)} - How natural?" for system in MEANS for text in ("s1", "s2"))]
    answers = ["R_1", "Somewhat natural", "Very natural", "Somewhat unnatural", "Neither natural nor unnatural"]
    assert means(read_votes(saved(tmp_path, [asked, answers], "ResponseId,1_Q3,2_Q3,3_Q3,4_Q3"))) == MEANS


def test_a_row_of_totals_is_no_listener(tmp_path):
    rows = [("May 1", 4, 5, 2, 3), ("May 2", 4, 5, 2, 3), ("Total", 8, 10, 4, 6), ("평균", 4, 5, 2, 3)]
    table = read_votes(saved(tmp_path, rows, "Timestamp,vits_s1,vits_s2,mms_s1,mms_s2"))
    assert (means(table), ends(table), len(table)) == (MEANS, (1, 5), 8)


def wins(table):
    return table["system_b"].where(table["score"] > 0, table["system_a"]).value_counts().to_dict()


ORDERS = [(who, text, *(("vits", "mms") if score % 2 else ("mms", "vits"))) for who, _, text, score in VOTES]


@pytest.mark.parametrize(("header", "row"), [
    ("rater,sentence,system_a,system_b,winner", lambda *trial: (*trial, 1 + trial[2:].index("vits"))),
    ("rater,sentence,system_a,system_b,winner", lambda *trial: (*trial, "Sample " + "AB"[trial[2:].index("vits")])),
    ("user_id,text,model_chosen,model_rejected", lambda who, text, *_: (who, text, "vits", "mms")),
    ("text,model_a,model_b,winner", lambda _, *trial: (*trial, "vits")),
    ("WorkerId,Input.audio_a,Input.audio_b,Answer.choice",
     lambda who, text, *pair: (who, *(played(system, text) for system in pair), "AB"[pair.index("vits")])),
])  # fmt: skip
def test_the_guess_gives_the_right_winner(tmp_path, header, row):
    table = as_guessed(saved(tmp_path, [row(*trial) for trial in ORDERS], header))
    assert (wins(table), table["sentence"].nunique()) == ({"vits": len(VOTES)}, 3)


def test_a_p808_comparison_rates_the_second_clip_against_the_first(tmp_path):
    rows = [
        (who, played(system, text), order, (1 if system == "vits" else -1) * (1 if order == "rp" else -1))
        for who, system, text, _ in VOTES
        for order in ("rp", "pr")
    ]
    table = read_votes(saved(tmp_path, rows, "WorkerId,Answer.Q1_URL,Answer.q1_order,Answer.q1"))
    assert wins(table) == {"vits": len(VOTES), "reference": len(VOTES)}


@pytest.mark.parametrize(("absent", "distinct"), [("listener", len(VOTES)), ("sentence", len(VOTES)), ("system", 1)])
def test_a_table_that_lacks_an_id(tmp_path, absent, distinct):
    votes = pd.DataFrame(VOTES, columns=["listener", "system", "sentence", "score"]).drop(columns=absent)
    table = as_guessed(saved(tmp_path, votes, ",".join(votes.columns)))
    assert (table["score"].mean(), table[absent].nunique()) == (3.5, distinct)


def test_a_table_without_a_header_keeps_its_first_row(tmp_path):
    pd.DataFrame(VOTES).to_csv(tmp_path / "votes.csv", header=False, index=False)
    table = as_guessed(tmp_path / "votes.csv")
    assert (means(table), len(table)) == (MEANS, len(VOTES))


def test_a_column_for_each_listener(tmp_path):
    rows = [(system, text, *(vote[3] for vote in VOTES[at::6])) for at, (_, system, text, _) in enumerate(VOTES[:6])]
    table = as_guessed(saved(tmp_path, rows, "system,sentence,Kim,Lee,Park,Choi"))
    assert (means(table), set(table["listener"])) == (MEANS, {"Kim", "Lee", "Park", "Choi"})


def test_a_column_of_the_hidden_references_scores_holds_no_sentences(tmp_path):
    rows = [(who, text, 100, 60) for who, _, text, _ in VOTES[::2]]
    table = as_guessed(saved(tmp_path, rows, "listener,item,reference,vits"))
    assert (means(table), table["sentence"].nunique()) == ({"reference": 100, "vits": 60}, 3)


def test_a_sound_check_among_the_clips(tmp_path):
    rows = [("p0", "beep.wav", 1), *((who, f"{system}/{text}.wav", score) for who, system, text, score in VOTES)]
    assert means(as_guessed(saved(tmp_path, rows, "rater,file,mos"))) == MEANS


def test_a_header_may_hold_numbers(tmp_path):
    path = saved(tmp_path, [(who, text, 2, 4) for who, _, text, _ in VOTES[::2]], "who,item,16,24")
    assert means(as_guessed(path)) == {"16": 2, "24": 4}


def test_two_questions_in_one_column_are_not_pooled(tmp_path):
    rows = [(*vote[:3], *answer) for vote in VOTES for answer in (("natural", vote[3]), ("noise", 90))]
    path = saved(tmp_path, rows, "listener,system,sentence,question,score")
    table = as_guessed(path)
    assert (means(table), ends(table)) == (MEANS, (1, 5))
    assert set(read_votes(path, declared=Declared(where=("Question=Noise",)))["score"]) == {90}


def test_an_honest_table_of_one_system_is_read(tmp_path):
    rows = [(*vote, played(*vote[1:3]), "fm"[vote[2] == "s1"]) for vote in VOTES[::2]]
    assert means(read_votes(saved(tmp_path, rows, "listener,system,sentence,score,file,voice_gender"))) == {"vits": 4.5}


def test_every_column_that_a_refusal_lists_can_be_declared(tmp_path):
    rows = [(who, "slider", system, text, score) for who, system, text, score in VOTES]
    path = saved(tmp_path, rows, "subject,trial_type,arm,item,response")
    with pytest.raises(UnclearTable, match=r"The columns are: subject, trial_type, arm, item, response\."):
        read_votes(path)
    columns = {"listener": "subject", "system": "arm", "sentence": "item", "score": "response"}
    assert means(read_votes(path, declared=Declared(columns=columns))) == MEANS


@pytest.mark.slow
@pytest.mark.parametrize(("name", "rate", "expected"), [
    ("p808_shuffled", "score", {"alpha": 4.375, "beta": 2.125}),
    ("typing_english_layout", "cer", {"good": 0.016, "poor": 0.056}),
    ("typing_held_key", "cer", {"good": 0.026, "poor": 0.056}),
])  # fmt: skip
def test_report_on_a_sample(kolisten, tmp_path, name, rate, expected):
    assert kolisten("report", outside_data(f"tables/{name}.csv")).code == 0
    systems = json.loads((tmp_path / "report" / "report.json").read_text())["systems"]
    assert {system["system"]: round(system[rate], 3) for system in systems} == expected


@pytest.mark.slow
def test_report_accepts_the_command_that_its_refusal_ends_with(kolisten, tmp_path):
    rows = [(*vote, asked) for vote in [*VOTES, *[("p9", "mms", "s1", 99)] * 3] for asked in ("mos", "smos")]
    path = saved(tmp_path, rows, "user id,synthName,item,answer,test")
    refused = kolisten("report", path)
    program, *arguments = shlex.split(refused.err.splitlines()[-1].strip("`"))
    assert (refused.code, program) == (2, "kolisten")
    assert "The columns are: user id, synthName, item, answer, test." in refused.err
    assert kolisten(*arguments, "--out", tmp_path / "report").code == 0
    systems = json.loads((tmp_path / "report" / "report.json").read_text())["systems"]
    assert {system["system"]: system["score"] for system in systems} == MEANS
