import struct

import pytest

from kolisten.evaluation.listening.keyring import ForgeryError, Keyring
from kolisten.evaluation.listening.tokens import Draw, Trial, new_trial, read_trial
from kolisten.web.receipts import read_records, write_receipt
from tests.helpers import make_vote

OURS = Keyring(["ours"])
TRIAL = new_trial(OURS, "study", "L-1", b"12345678")


def test_a_trial_opens_under_an_earlier_secret():
    assert read_trial(Keyring(["new", "ours"]), "study", TRIAL.token) == TRIAL


@pytest.mark.parametrize(
    "token",
    [
        "",
        "한글",
        TRIAL.token[:-8],
        TRIAL.token[::-1],
        new_trial(Keyring(["theirs"]), "study", "L-1", b"12345678").token,
        new_trial(OURS, "another study", "L-1", b"12345678").token,
        write_receipt(OURS, make_vote()),
    ],
    ids=["empty", "not base64", "cut", "changed", "other secret", "other study", "a receipt"],
)
def test_anything_else_is_a_forgery(token):
    with pytest.raises(ForgeryError):
        read_trial(OURS, "study", token)


def test_a_receipt_gives_the_record_back_and_its_length_hides_the_system():
    votes = [make_vote(system=name, heard=" 끝에 공백 ") for name in ("a", "a longer name")]
    receipts = [write_receipt(OURS, vote) for vote in votes]
    assert [read_records(OURS, receipt)[0] for receipt in receipts] == votes
    assert len(receipts[0]) == len(receipts[1])


def test_a_participants_pseudonym_depends_on_the_secret_and_not_on_how_the_id_was_typed():
    assert OURS.participant_pseudonyms(" 5F3a ") == OURS.participant_pseudonyms("5f3A")
    assert OURS.participant_pseudonyms("5f3a") != Keyring(["theirs"]).participant_pseudonyms("5f3a")


def test_a_trial_keeps_its_order_and_time():
    trial = new_trial(
        OURS, "study", "P-한", b"12345678", order=[b"\0" * 8, b"abcdefgh"], dealt=1.8e9, sitting=3, context=9
    )
    assert read_trial(OURS, "study", trial.token) == trial


def test_a_token_keeps_its_draw_and_its_length_does_not_tell_the_group():
    draws = [Draw("1800000000-0123abcd", "suspect", 200, 2000), Draw("1800000000-0123abcd", "all", 7, 7), None]
    trials = [new_trial(OURS, "study", "L-1", b"12345678", draw=draw) for draw in draws]
    assert [read_trial(OURS, "study", trial.token).draw for trial in trials] == draws
    assert len({len(trial.token) for trial in trials}) == 1


def test_a_trial_that_a_browser_holds_from_format_1_can_still_be_answered():
    token = OURS.seal("trial-2/study", struct.pack(">16s8sdB", b"\1" * 16, b"12345678", 1.8e9, 0) + b"L-1")
    assert read_trial(OURS, "study", token) == Trial("01" * 16, "L-1", b"12345678", token, dealt=1.8e9)
