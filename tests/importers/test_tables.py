"""Tables of votes as other tools write them. Each must give the votes that its plain form gives."""

import json
from random import Random

import pandas as pd
import pytest

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.votes.design import Declared, OutOfRange, design_of
from kolisten.evaluation.votes.importers.reading import read_votes, tidy_votes
from kolisten.evaluation.votes.importers.where import keep_where
from kolisten.storage.votes import votes_frame
from tests.helpers import make_vote, outside_data

VOTES = [("vits", "s1", 4), ("vits", "s2", 5), ("mms", "s1", 2), ("mms", "s2", 3)]
PAIRS = "listener,sentence,system_a,system_b,{}\nL1,s1,old,new,{}\nL1,s2,new,old,{}\nL2,s1,old,new,{}\n"


@pytest.fixture
def said():
    return []


@pytest.fixture
def read(tmp_path, said):
    def run(text, encoding="utf-8", **declared):
        (tmp_path / "votes.csv").write_bytes(text.encode(encoding))
        return read_votes(tmp_path / "votes.csv", said.append, Declared(**declared))

    return run


def votes_in(table, *columns):
    return sorted(table[list(columns or ["system", "sentence", "score"])].itertuples(index=False, name=None))


def ratings(*scores):
    return "listener;system;sentence;score\n" + "".join(f"L{n};a;s;{score}\n" for n, score in enumerate(scores))


def test_scores_out_of_range_are_refused_by_row_with_a_scale_and_named_and_left_out_without(read, said):
    scores = Random(1).choices([1, 2, 3, 4, 5], [1, 2, 6, 12, 8], k=1914)
    text = ratings(99, -1, 55, 0, 99, 0, *scores)
    with pytest.raises(InputError, match=r"row 2: score 99 is outside the scale of 1 to 5(.|\n)*row 7: score 0"):
        read(text, scale=(1, 5))
    table = read(text)
    assert table["score"].mean() == pytest.approx(sum(scores) / len(scores))
    design = design_of(table)
    assert (design.scale.low, design.scale.high, design.scale_source) == (1, 5, "assumed")
    assert design.out_of_range == (
        OutOfRange(-1, ("3",)),
        OutOfRange(0, ("5", "7")),
        OutOfRange(55, ("4",)),
        OutOfRange(99, ("2", "6")),
    )
    assert "assumed to be 1 to 5" in said[0] and "99 (row 2), -1 (row 3)" in said[0]


@pytest.mark.parametrize(
    ("scores", "ends"),
    [
        ([1, 2, 5], (1, 5)),
        ([3] * 30 + [6], (0, 10)),  # one 6 in a small test may well be real
        ([3] * 30 + [99], (1, 5)),
        ([0, 7, 10], (0, 10)),
        ([2, 4, 5, 6, 7] * 10, (1, 7)),
        ([5, 60, 95], (0, 100)),
        ([-2, 0, 3], (-3, 3)),
        ([120, 480], (0, 480)),
    ],
)
def test_the_narrowest_usual_scale_is_assumed(read, scores, ends):
    scale = design_of(read(ratings(*scores))).scale
    assert (scale.low, scale.high) == ends


@pytest.mark.parametrize(
    "cell", ["3 - 보통", "3점", "3점 (보통)", "3 (Fair)", "3: Fair", "3. 보통", "보통 (3)", "Fair - 3", "Fair"]
)
def test_a_labelled_score(read, cell):
    assert read(ratings(cell))["score"].item() == 3


@pytest.mark.parametrize("cell", ["3-4", "3 or 4", "보통", "3/5", "3k"])
def test_a_cell_with_no_single_score_is_refused(read, cell):
    with pytest.raises(InputError, match=r"row 2: score .* is not a number"):
        read(ratings(cell))


def test_a_columns_other_cells_settle_a_comma(read):
    assert read(ratings("4,125", "3,5"))["score"].tolist() == [4.125, 3.5]
    with pytest.raises(InputError, match="decimals or thousands"):
        read(ratings("4,125", "3"))


@pytest.mark.parametrize("uuid", [True, False])
def test_webmushra(read, uuid):
    header = f"session_test_id,email,age,{'session_uuid,' * uuid}trial_id,rating_stimulus,rating_score,rating_time"
    rows = [
        f"t,same@example.org,30,{f'u{session},' * uuid}{trial},{stimulus},{score},900"
        for session in (1, 2)
        for trial in ("training", "s1")
        for stimulus, score in (("reference", 100), ("C1", 60 + session))
    ]
    table = read("\n".join([header, *rows]))
    assert table[table["kind"] == "test"].groupby("listener")["score"].sum().tolist() == [161, 162]
    design = design_of(table)
    assert (design.kind.name, design.hidden_reference, design.scale.high) == ("mushra", "reference", 100)
    assert list(table.filter(like="about:")) == ["about:age"]


@pytest.mark.parametrize(
    "heading",
    ["{0}_{1}", "{1}_{0}", "{1} [{0}]", "How natural is it? [{0}_{1}]", "{1} - {0}", "clips/{0}/{1}.wav", "{0} {1}"],
)
def test_google_forms(read, heading):
    header = ",".join(heading.format(system, sentence) for system, sentence, _ in VOTES)
    scores = ",".join(f"{score} - 점수" for *_, score in VOTES)
    table = read(f"타임스탬프,이메일 주소,Your age,{header}\n2026/05/01 10:00,a@example.org,31,{scores}\n", "cp949")
    assert votes_in(table) == sorted(VOTES)
    assert set(table["listener"]) == {"listener-1"}
    assert set(table["about:Your age"]) == {"31"}


def test_headings_that_do_not_say_which_part_is_the_system_need_a_flag(read):
    text = "Timestamp,a1_b1,a1_b2,a2_b1,a2_b2\nnow,1,2,3,\n"
    with pytest.raises(InputError, match=r"'clips': '\{system\}_\{sentence\}'"):
        read(text)
    table = read(text, columns={"clips": "{sentence}_{system}"})
    assert votes_in(table) == [("b1", "a1", 1), ("b1", "a2", 3), ("b2", "a1", 2)]


def test_questions_with_one_title_are_not_taken_for_one(read):
    with pytest.raises(InputError, match="which column is which"):
        read("Timestamp,How natural?,How natural?,How natural?,How natural?\nnow,1,2,3,4\n")


def test_two_questions_about_each_clip_are_not_pooled(read):
    header = ",".join(f"{question} [{a}_{b}]" for question in ("Natural?", "Similar?") for a, b, _ in VOTES)
    text = f"Timestamp,{header}\nnow,4,5,2,3,1,1,1,1\n"
    with pytest.raises(InputError, match="may be two questions"):
        read(text)
    assert votes_in(read(text, columns={"clips": "Natural? [{system}_{sentence}]"})) == sorted(VOTES)


def test_a_column_for_each_system_needs_a_flag(read):
    text = "rater,sentence,age,vits,mms\nL1,s1,30,4,2\nL1,s2,30,5,3\n"
    with pytest.raises(InputError, match="'systems': 'vits,mms'"):
        read(text)
    assert votes_in(read(text, columns={"systems": "vits,mms"})) == sorted(VOTES)


def test_any_names_by_flag(read):
    text = "Pilot\n\nwho,voice,item,grade,score\n" + "".join(f"L1,{a},{b},{c},77\n" for a, b, c in VOTES)
    columns = {"listener": "who", "system": "Voice", "sentence": "item", "score": "grade"}
    assert votes_in(read(text, columns=columns)) == sorted(VOTES)
    with pytest.raises(InputError, match="no column is called that"):
        read(text, columns={**columns, "score": "mark"})


def test_a_missing_header_does_not_quote_a_participant(read):
    with pytest.raises(InputError, match="No header was found") as error:
        read("kim@example.org,model,s1,4\nlee@example.org,model,s2,3\n")
    assert "example" not in str(error.value)


def batch(header, rows):
    rejected = f"H,W2,Rejected,{rows[0]}"
    return "\n".join([f"HITId,WorkerId,AssignmentStatus,{header}", *(f"H,W1,Approved,{row}" for row in rows), rejected])


def url(system, sentence):
    return f"https://example.org/{system}/{sentence}.wav?x=1"


LABELS = ["", "Bad", "Poor", "Fair", "Good", "Excellent"]


@pytest.mark.parametrize(
    "text",
    [
        batch("Input.system,Input.sentence,Answer.rating", [f"{a},{b},{c}" for a, b, c in VOTES]),
        batch("Input.audio_url,Answer.naturalness.label", [f"{url(a, b)},{LABELS[c]} - speech" for a, b, c in VOTES]),
        batch(
            ",".join(f"Input.audio_{n},Answer.q{n}" for n in range(4)),
            [",".join(f"{url(a, b)},{c}" for a, b, c in VOTES)],
        ),
        batch(
            "Input.audio," + ",".join(f"Answer.mos.{n}" for n in range(1, 6)),
            [f"{a}_{b}.wav," + ",".join(str(n == c).lower() for n in range(1, 6)) for a, b, c in VOTES],
        ),
    ],
)
def test_mechanical_turk(read, said, text):
    table = read(text)
    assert votes_in(table) == sorted(VOTES)
    assert set(table["listener"]) == {"W1"}
    assert any("rejected assignments are left out: 1" in note for note in said)


def test_two_answers_in_a_batch_need_a_flag(read):
    text = batch("Input.system,Input.sentence,Answer.age,Answer.natural", [f"{a},{b},30,{c}" for a, b, c in VOTES])
    with pytest.raises(InputError, match=r"Answer.natural, Answer.age. Name it"):
        read(text)
    assert votes_in(read(text, columns={"score": "Answer.natural"})) == sorted(VOTES)


@pytest.mark.parametrize(
    ("cells", "declared"),
    [
        (("score", 2, -1, 0), {"positive": "b"}),
        (("score", -2, 1, 0), {"positive": "a"}),
        (("CMOS", 6, 3, 4), {"positive": "b", "scale": (1, 7)}),
    ],
)
def test_a_comparisons_score_favours_b(read, cells, declared):
    table = read(PAIRS.format(*cells), **declared)
    assert table["score"].tolist() == [2, -1, 0]
    design = design_of(table)
    assert (design.test.name, design.scale.low, design.scale.high) == ("cmos", -3, 3)


@pytest.mark.parametrize(
    "winners", [("new", "NEW", "tie"), ("b", "A", "no preference"), ("second", "model_a", "차이 없음")]
)
def test_a_winner_is_a_name_or_a_side(read, winners):
    table = read(PAIRS.format("winner", *winners))
    assert (design_of(table).test.name, table["score"].tolist()) == ("ab", [1, -1, 0])


def test_systems_called_a_and_b_win_by_name(read, said):
    assert read(PAIRS.format("winner", "B", "B", "A").replace("old", "A").replace("new", "B"))["score"].tolist() == [
        1,
        -1,
        -1,
    ]
    assert "read as the system of that name" in said[0]


def test_a_column_of_winners_is_all_names_or_all_sides(read, said):
    table = "listener,sentence,system_a,system_b,winner\nL1,s1,B,A,a\nL1,s2,C,B,a\n"
    assert read(table)["score"].tolist() == [-1, -1]
    assert "read as a side, not as a system's name, as row 3 requires" in said[0]
    with pytest.raises(InputError, match="a side in row 3 and a system's name in row 4"):
        read(table + "L1,s3,C,A,C\n")


@pytest.mark.parametrize(
    ("text", "declared", "message"),
    [
        (PAIRS.format("score", 2, -1, 0), {}, "positive='a'"),
        (PAIRS.format("score", 6, 3, 4), {"positive": "a"}, "scale='1-7'"),
        (PAIRS.format("score", 2, -1, 0).replace("system_b", "system"), {}, "needs both system_a and system_b"),
        (PAIRS.format("winner", 1, 0, 1), {}, "row 2: winner '1' is neither"),
        (PAIRS.format("winner", "a", "a", "a"), {"test": "mos"}, "holds comparisons"),
        (ratings(3), {"test": "cmos"}, "has no system_a"),
        (ratings(3), {"hidden_reference": "Ref"}, "no system has that name. The systems are: a"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(read, text, declared, message):
    with pytest.raises(InputError, match=message):
        read(text, **declared)


def test_predictors_are_told_from_what_is_known_of_listeners(read):
    rows = [f"L{n},{a},{b},{c},{c - 0.3},{c * 1.1},{c + 0.5},{20 + n}" for n in (1, 2) for a, b, c in VOTES]
    table = read("\n".join(["listener,system,sentence,score,UTMOS,ours,duration,age", *rows]))
    assert list(table.filter(regex="^(about|predictor):")) == [
        "predictor:UTMOS",
        "predictor:ours",
        "about:duration",
        "about:age",
    ]


def test_where_on_public_data():
    table = keep_where(read_votes(outside_data("vcc2020_similarity.csv")), ["Native=예"])
    scores = table["score"][table["system"] == "team22_intra"]
    assert (len(scores), round(scores.mean(), 3)) == (409, 3.753)


def test_where_on_an_answer_or_a_category_keeps_the_checks():
    votes = [make_vote(category="a"), make_vote(kind="attention"), make_vote(listener="L-2", category="b")]
    answers = [json.dumps({"native": answer}) for answer in ("예", "예", "아니요")]
    table = tidy_votes(votes_frame(votes).assign(listener_answers=answers))
    for condition in ("native=yes", "category=A"):
        assert votes_in(keep_where(table, [condition]), "listener", "kind") == [("L-1", "attention"), ("L-1", "test")]
    assert len(keep_where(table, ["native=yes", "native=no"])) == 3
    with pytest.raises(InputError, match='values of "native" are: 아니요, 예'):
        keep_where(table, ["native=maybe"])
    with pytest.raises(InputError, match="Choose from: native"):
        keep_where(table, ["age=3"])


def test_votes_of_two_tests_are_not_pooled(said):
    first = votes_frame([make_vote(score=4)])
    both = pd.concat([first, first.assign(vote_id="2", test="mos", scale_low=1, scale_high=5)], ignore_index=True)
    with pytest.raises(InputError, match="cannot be pooled"):
        design_of(tidy_votes(both))
    assert design_of(tidy_votes(both, Declared(test="mos"), said.append)).scale.high == 5
    assert "left out: dictation on 0 to 10" in said[0]


def test_english_sentences_without_a_language_are_pointed_out(read, said):
    text = "listener,system,sentence,reference,heard\nL1,a,1,It costs $42,it costs forty two dollars\n"
    read(text)
    assert "`language=" in said.pop()
    assert (design_of(read(text, language="EN")).language, said) == ("en", [])


def test_a_nul_in_an_answer_does_not_spoil_the_table(read):
    assert read("listener,system,sentence,reference,heard\nL1,a,1,세 번,세\0 번\n")["heard"].item() == "세 번"
