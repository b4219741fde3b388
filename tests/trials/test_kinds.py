"""What every kind of trial records."""

import pytest

from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.evaluation.trials import trial_kind_for
from kolisten.evaluation.trials.base import TrialSetup
from kolisten.evaluation.trials.response import MOST_COMMENT, Answer
from kolisten.evaluation.votes.columns import COLUMNS
from kolisten.storage.stored import from_line, to_line
from kolisten.storage.votes import rows_of
from tests.storage.records import write_study_of
from tests.trials.answers import respond
from tests.votes import changes

SPOKEN = [{"text": "안녕하세요 여러분", "speaker": "p225", "instruction": "슬프게 // Sadly"}]


def kind_of(test, folder, **settings):
    return trial_kind_for(load_study(write_study_of(test, folder, SPOKEN, **settings)))


@pytest.mark.parametrize("test", TESTS)
def test_a_response_is_stored_whole_and_fills_every_column(tmp_path, test):
    kind = kind_of(test, tmp_path)
    item = kind.items("test")[0]
    response = respond(kind, item, comment="잡음")
    assert from_line(*to_line(response)) == response
    assert kind.item_of(response) is item and kind.completes(item, response)
    assert kind.text_of(item.clips).instruction.en == "Sadly"
    for row in rows_of([response]):
        assert list(row) == list(COLUMNS)
        assert (row["speaker"], row["instruction"], row["comment"]) == ("p225", "슬프게 // Sadly", "잡음")
        assert row["prompt_sha256"] == (item.reference.sha256 if TESTS[test].needs_reference else "")
    assert all(sentence.en for sentence in kind.describe(TrialSetup(TESTS[test], kind.settings)))


@pytest.mark.parametrize("test", ["dictation", "mos"])
def test_two_scales_on_one_clip(tmp_path, test):
    kind = kind_of(test, tmp_path, scales=["clarity", "naturalness"])
    item, heard = kind.items("test")[0], "" if kind.settings.dictates else None
    fields = kind.fields(item, item.clips, Answer(heard, (2, 5)))
    assert [fields[name] for name in ("score", "score_clarity", "score_naturalness")] == [2, 2, 5]
    assert kind.answer_problem(item.clips, Answer(heard, (2,))) == "scores: the study asks for 2."


@pytest.mark.parametrize("show_text", [True, False])
def test_the_sentence_is_sent_only_where_it_is_to_be_shown(tmp_path, show_text):
    kind = kind_of("cmos", tmp_path, show_text=show_text)
    assert kind.text_of(kind.items("test")[0].clips).text == SPOKEN[0]["text"] * show_text


def test_a_comment_is_bounded_and_loses_control_characters(tmp_path):
    kind = kind_of("mos", tmp_path, comments=True)
    item = kind.items("test")[0]
    assert kind.fields(item, item.clips, Answer(scores=(3,), comment=" 잡\0음\n"))["comment"] == "잡음"
    assert "at most" in kind.answer_problem(item.clips, Answer(scores=(3,), comment="가" * (MOST_COMMENT + 1)))


def test_a_mushra_sentence_can_be_rated_again_once_it_has_a_new_system(tmp_path):
    kind = kind_of("mushra", tmp_path)
    response = respond(kind, kind.items("test")[0])
    later = trial_kind_for(changes.recorded(tmp_path, "charlie"))
    assert not later.completes(later.item_of(response), response)
