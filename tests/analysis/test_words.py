import pandas as pd
import pytest

import kolisten
from benchmarks.words import DESIGNS, findings
from kolisten.evaluation.analysis.word_changes import word_changes
from kolisten.evaluation.problems import InputError
from tests.analysis.tables import dictations, proofread
from tests.helpers import SENTENCES

INSURANCE = ["보험은 언제 끝나요", "보험이 되나요", "보험을 바꿀게요"]


def typed_by(listeners, mistype, texts=(*INSURANCE, *SENTENCES), system="alpha"):
    """Everyone types every sentence. `mistype` gives a listener's answer to a text."""
    return pd.concat(
        dictations(*(mistype(each, text) for each in range(listeners)), reference=text, sentence=f"s{n}", system=system)
        for n, text in enumerate(texts)
    )


def misheard(listener, text):
    return text.replace("보험", "보함")


def faulty(votes):
    return list(kolisten.analyse(votes).words.query("faulty")["word"])


def test_a_word_is_pooled_over_its_sentences_and_particles():
    word = kolisten.analyse(typed_by(3, misheard)).words.iloc[0]
    assert list(word[["word", "heard", "wrong", "faulty", "listeners"]]) == ["보험", 9, 9, True, 3]
    assert (word["heard_as"], word["sentences"]) == ((("보함", 9),), ("s0", "s1", "s2"))


@pytest.mark.parametrize(
    "mistype",
    [
        lambda listener, text: misheard(listener, text) if listener == 0 else text,  # one person's habit
        lambda listener, text: text.replace("보험은", "보험을"),  # only the particle
        lambda listener, text: text.replace(" ", "").replace("삼십", "30"),  # spacing and spelling
        lambda listener, text: "" if listener < 2 else text,  # two people who miss everything
    ],
)
def test_what_is_not_the_voices_doing_is_no_faulty_word(mistype):
    assert faulty(typed_by(6, mistype)) == []


def test_a_withheld_sentence_gives_no_words():
    votes = typed_by(3, misheard)
    assert kolisten.analyse(votes.assign(held_out=votes["reference"].isin(INSURANCE))).words.empty


def test_a_mark_is_a_fault_once_another_listener_agrees():
    assert faulty(proofread("a", [7])) == []
    assert faulty(proofread("a", [7], hearings=2)) == ["낱말7"]


def test_a_word_is_fixed_only_on_evidence():
    old, new = proofread("v1", [1, 2, 3, 4], hearings=2), proofread("v2", [2, 5], hearings=2)
    new = new[(new["sentence"] != "s3") & (new.index != 4)]  # nobody heard the third, and one listener the fourth
    changes = word_changes(kolisten.analyse(pd.concat([old, new])), "v1", "v2")
    assert dict(zip(changes["word"].str[2:], changes["status"], strict=True)) == {
        "1": "fixed",
        "2": "still_wrong",
        "3": "unchecked",
        "4": "unchecked",
        "5": "new",
    }


def test_a_word_that_is_right_in_other_sentences_is_not_thereby_fixed():
    old = typed_by(4, lambda _, text: misheard(_, text) if text == INSURANCE[0] else text, system="v1")
    new = typed_by(4, lambda _, text: text, system="v2").assign(listener=lambda votes: "later " + votes["listener"])
    statuses = [
        word_changes(kolisten.analyse(pd.concat([old, heard])), "v1", "v2")["status"].item()
        for heard in (new[new["sentence"] != "s0"], new)
    ]
    assert statuses == ["unchecked", "fixed"]


def test_an_unknown_release_is_named():
    with pytest.raises(InputError, match=r"No system is called v3\. The systems are: alpha"):
        word_changes(kolisten.analyse(typed_by(3, misheard)), "alpha", "v3")


@pytest.mark.slow
def test_typos_seldom_make_a_faulty_word():
    right, false = findings(DESIGNS[-1], seed=100)
    assert (right > 7, false) == (True, 0)
