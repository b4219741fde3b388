"""What is stored is what the listener heard and what they were told was stored."""

from concurrent.futures import ThreadPoolExecutor
from copy import copy
from threading import Barrier

import pytest

from kolisten.web.receipts import read_records
from tests.helpers import make_vote, write_tone
from tests.web.routes.site import sentences


def test_two_instances_on_one_database_acknowledge_one_answer(open_site, monkeypatch):
    sites, both_have_checked = [open_site(), open_site()], Barrier(2, timeout=60)
    sites[1].now = sites[0].now  # as with a coarse clock
    for site in sites:

        async def commit_together(records, commit=site.store.commit):
            both_have_checked.wait()
            await commit(records)

        monkeypatch.setattr(site.store, "commit", commit_together)
    for _ in range(5):
        here = sites[0].visitor()
        answer, there = here.answer(), copy(here)
        there.site = sites[1]
        with ThreadPoolExecutor(2) as pool:
            sending = [
                pool.submit(each.post, "judge", **answer | {"heard": text})
                for each, text in ((here, "가"), (there, "나"))
            ]
        replies = sorted((sent.result() for sent in sending), key=lambda reply: "error" in reply)
        assert [reply.get("error") for reply in replies] == [None, "answered"]
        assert read_records(sites[0].keyring, replies[0]["receipt"]["sealed"])[0] == sites[0].answers()[-1]


@pytest.mark.parametrize("spoil", [lambda path: write_tone(path, pitch=999), lambda path: path.unlink()])
@pytest.mark.parametrize("test", ["dictation", "cmos", "mushra"])
def test_a_clip_that_changes_on_disk_is_not_served_or_dealt_again(open_site, test, spoil):
    site = open_site(test, sentences(3), practice=0)
    visitor = site.visitor()
    spoiled = visitor.clips[0]
    spoil(spoiled.path)
    assert site.get(visitor.trial["clips"][0]).json()["error"] == "gone"
    assert (visitor.sit(), site.visitor().sit()) == ("exhausted", "exhausted")
    assert len(site.answers()) == 2 * (site.dealer.pool.dealable - 1)
    assert spoiled.sha256 not in site.table().to_csv()


def test_a_clip_that_was_served_before_it_changed_keeps_its_sound(open_site):
    site = open_site(texts=sentences(1), systems=["alpha"])
    visitor = site.visitor()
    before = site.get(visitor.trial["clips"][0]).content
    write_tone(visitor.clips[0].path, pitch=999)
    assert site.get(site.visitor().trial["clips"][0]).content == before


def test_control_characters_are_taken_out_of_new_and_stored_answers(open_site):
    site = open_site(texts=[{"text": "약은 세 번 드세요"}])
    visitor = site.visitor()
    typed, clean = "약은\0 세\x0b번\x1b\x7f\t드세요\n", "약은 세 번\t드세요\n"
    answer = visitor.answer(heard=typed)
    assert visitor.call("judge", **answer)["receipt"]["key"] == visitor.call("judge", **answer)["receipt"]["key"]
    assert [(vote.heard, vote.cer) for vote in site.answers()] == [(clean, 0)]
    site.database.add([make_vote(heard=typed)])
    assert list(site.table()["heard"]) == [clean, clean]


def test_the_length_limit_holds_after_folding(open_site):
    visitor = open_site().visitor()
    assert visitor.post("judge", **visitor.answer(heard="㎯" * 200))["error"] == "too_long"
    assert visitor.vote(heard="㎯" * 33)["votes"] == 1  # 198 characters once folded
