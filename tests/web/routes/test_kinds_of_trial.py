import json

import numpy as np
import pytest
import soundfile

from kolisten.evaluation.votes.records import Haste, Skip
from kolisten.web import sound
from tests.web.routes.site import sentences

SYSTEMS = ("alpha", "bravo", "charlie")
NEW_TESTS = ["mos", "smos", "cmos", "ab", "mushra"]


@pytest.mark.parametrize(
    ("test", "trial", "clips", "rows", "ends", "has_reference"),
    [
        ("mos", "rating", 1, 1, (1, 5), False),
        ("smos", "rating", 1, 1, (1, 5), True),
        ("cmos", "comparison", 2, 1, (-3, 3), False),
        ("ab", "comparison", 2, 1, (-1, 1), False),
        ("mushra", "mushra", 6, 6, (0, 100), True),  # three systems, the hidden reference and two anchors
    ],
)
def test_a_blind_sitting_stores_what_was_played(open_site, test, trial, clips, rows, ends, has_reference):
    site = open_site(test, systems=SYSTEMS, sitting=3, reveal="all", practice=0)
    visitor = site.visitor()
    replies = [visitor.call("hello"), visitor.call("deal")]
    study, [scale] = replies[0]["study"], replies[0]["study"]["scales_asked"]
    assert (study["trial"], study["route"], study["dictates"]) == (trial, "judge", False)
    assert (scale["low"], scale["high"], scale["question"]["en"][-1] in "?.") == (*ends, True)
    heard = []
    for _ in range(3):
        assert (len(visitor.trial["clips"]), bool(visitor.trial["reference"])) == (clips, has_reference)
        heard.append(visitor.fetch())
        replies.append(visitor.vote())
    replies.append(visitor.call("finish"))

    said = json.dumps(replies, ensure_ascii=False)
    assert not [word for word in (*SYSTEMS, "anchor35", "문장") if word in said]
    every_clip = [*site.study.clips, *(clip for own in site.study.companions.values() for clip in own.values())]
    paths = {(clip.system, clip.sentence): clip.path for clip in every_clip}
    for judgement, samples in zip(site.answers(), heard, strict=True):
        for played, served in zip(judgement.clips, samples, strict=True):
            assert np.array_equal(served, soundfile.read(paths[played.system, judgement.sentence])[0])
    assert site.stored(Haste) == []
    assert list(site.table()["score"]) == [ends[1]] * 3 * rows


def test_each_slider_keeps_its_own_score(open_site):
    site = open_site("mushra", practice=0)
    visitor = site.visitor()
    wanted = {clip.system: 10 * place for place, clip in enumerate(visitor.clips)}
    visitor.vote(scores=list(wanted.values()))
    assert dict(site.table()[["system", "score"]].to_numpy()) == wanted


def test_nothing_but_its_sound_tells_the_hidden_reference(open_site):
    site = open_site("mushra")
    trial = site.visitor().trial
    responses = [site.get(address) for address in (*trial["clips"], trial["reference"])]
    assert len({tuple(response.headers.items()) for response in responses}) == 1  # the length is among them
    assert len({response.content for response in responses}) == len(responses)
    assert [address.removeprefix(f"clip/{trial['token']}") for address in trial["clips"]] == [
        "",
        "/1",
        "/2",
        "/3",
        "/4",
    ]
    places = {[clip.system for clip in site.visitor().clips].index("reference") for _ in range(40)}
    assert places == set(range(5))


def test_a_file_too_large_for_one_block_of_filler_is_still_matched():
    short, longest = sound.beeps(1), 40_000_000
    assert len(sound.padded(short, longest)) == len(sound.padded(bytes(longest), longest))


@pytest.mark.parametrize(
    ("test", "change", "words"),
    [
        ("mos", {"scores": [0]}, "from 1 to 5"),
        ("mos", {"scores": [6]}, "from 1 to 5"),
        ("mos", {"scores": [3, 3]}, "asks for 1"),
        ("mos", {"heard": "들은 말"}, "no dictation"),
        ("ab", {"scores": [2]}, "from -1 to 1"),
        ("cmos", {"plays": [1]}, "each of the 2 clips"),
        ("cmos", {"plays": [1, 0]}, "plays"),
        ("mushra", {"scores": [50]}, "asks for 5"),
        ("mushra", {"scores": [50, 50, 50, 50, 101]}, "from 0 to 100"),
        ("dictation", {"heard": None}, "what the listener heard"),
    ],
)
def test_an_answer_that_does_not_fit_is_refused_and_the_trial_stays_open(open_site, test, change, words):
    site = open_site(test, sentences(2), practice=0)
    visitor = site.visitor()
    assert words in visitor.post("judge", **visitor.answer(**change))["message"]
    visitor.vote()
    assert [answer.position for answer in site.answers()] == [1]


def test_a_page_that_shows_an_earlier_scale_cannot_answer(open_site):
    site = open_site("dictation")
    visitor = site.visitor()
    version, answer = visitor.call("hello")["study"]["form_version"], visitor.answer(scores=[4])
    site.restart(scale="1-5")
    assert visitor.post("judge", **answer, form_version=version)["error"] == "changed"
    assert visitor.post("vote", **answer | {"plays": 1}, form_version=version)["error"] == "changed"
    assert site.answers() == []


def test_a_rating_with_dictation_is_scored_and_names_no_system(open_site):
    site = open_site("mos", [{"text": "삼십 분 기다리세요"}], dictation=True, reveal="all", ask="좋은가요?")
    feedback = site.visitor().vote(heard="40분 기다리세요")["feedback"]
    assert (feedback["cer"], feedback["system"]) == (1 / 8, None)  # 삼 heard as 사
    [row] = site.table().to_dict("records")
    assert (row["cer"], row["digits_typed"], row["question"]) == (1 / 8, True, "좋은가요?")


@pytest.mark.parametrize("test", NEW_TESTS)
def test_a_judgement_is_acknowledged_once_and_comes_back_after_a_wipe(open_site, tmp_path, test):
    site = open_site(test, sentences(2), practice=0)
    visitor = site.visitor()
    answer = visitor.answer()
    receipt = visitor.vote()["receipt"]
    assert visitor.call("judge", **answer)["receipt"]["key"] == receipt["key"]
    assert (
        visitor.post("judge", **answer | {"scores": [score - 1 for score in answer["scores"]]})["error"] == "answered"
    )
    before = site.answers()
    site.restart(tmp_path / "empty")
    visitor.call("resend", receipts=visitor.receipts)
    assert site.answers() == before
    assert visitor.vote()["votes"] == 2


@pytest.mark.parametrize("test", NEW_TESTS)
def test_a_skipped_trial_does_not_come_again_after_a_restart(open_site, test):
    site = open_site(test, sentences(2), practice=0)
    visitor = site.visitor()
    skipped = set(visitor.clips)
    visitor.skip()
    site.restart()
    assert visitor.sit() == "exhausted"
    answered = [{clip.clip_sha256 for clip in judgement.clips} for judgement in site.answers()]
    assert len(answered) == site.dealer.pool.dealable - 1
    assert ({clip.sha256 for clip in skipped} in answered, len(site.stored(Skip))) == (False, 1)


def test_mushra_begins_with_a_training_trial_that_costs_no_sentence_and_does_not_count(open_site):
    site = open_site("mushra", sentences(3), target_votes=1)
    visitor = site.visitor()
    assert (visitor.call("hello")["study"]["practice"], visitor.trial["practice"]) == (1, True)
    training = visitor.answer()
    visitor.vote()
    site.restart()
    assert visitor.call("judge", **training)["receipt"]  # the first reply was lost
    assert (site.dealer.status().votes, visitor.sit(), site.dealer.closure) == (0, "exhausted", "target_votes")
    assert [(answer.kind, answer.position) for answer in site.answers()] == [
        ("practice", 0),
        *(("test", position) for position in (1, 2, 3)),
    ]


def test_a_trial_carries_its_text_and_instruction_and_stores_a_comment(open_site):
    texts = [{"text": "<b>안녕</b>", "instruction": "슬프게 // Say it sadly"}]
    site = open_site("mos", texts, show_text=True, comments=True, scales=["naturalness", "clarity"])
    visitor = site.visitor()
    assert (visitor.trial["text"], visitor.trial["instruction"]["en"]) == ("<b>안녕</b>", "Say it sadly")
    assert visitor.post("judge", **visitor.answer(comment="가" * 501))["error"] == "invalid"
    visitor.vote(scores=[4, 2], comment="끝이\0 잘림", language="en")
    [answer] = site.answers()
    assert (answer.score_naturalness, answer.score_clarity) == (4, 2)
    assert (answer.comment, answer.page_language) == ("끝이 잘림", "en")


def test_keystrokes_on_the_english_layout_are_stored_as_typed_and_pass_a_check(open_site):
    texts = [*sentences(1), {"text": "안녕하세요", "kind": "attention"}]
    site = open_site(texts=texts, sitting=2, attention={"rate": 0.5}, reveal="answer")
    site.visitor().sit(heard="dkssudgktpdy")
    [check] = [answer for answer in site.answers() if answer.kind == "attention"]
    assert (check.heard, check.errors, check.attention_passed) == ("dkssudgktpdy", 0, True)
