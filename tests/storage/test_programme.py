"""The organiser's commands over several studies behind one link."""

import pytest

from tests.running import Listener
from tests.storage.records import write_study_of


def take(listener, trials):
    for _ in range(trials):
        trial = listener.call("deal")["trials"][0]
        listener.call("judge", trial=trial["token"], scores=[1], plays=[1] * len(trial["clips"]), seconds=5)


@pytest.fixture
def serve(launch, tmp_path, monkeypatch):
    def start(**settings):
        parts = [write_study_of(test, tmp_path / test, sitting=2, **settings) for test in ("mos", "cmos")]
        server = launch(EVAL_STUDY="", arguments=parts)
        monkeypatch.setenv("EVAL_DATA_DIR", str(server.data))
        return server

    return start


def test_only_someone_who_finished_every_part_is_approved_and_a_withdrawal_covers_all(serve, kolisten, tmp_path):
    server = serve(crowd={"completion_code": "C0DE"})
    take(whole := Listener(server, "?PROLIFIC_PID=whole"), 4)
    take(Listener(server, "?PROLIFIC_PID=half"), 2)
    (tmp_path / "ids.txt").write_text("whole\nhalf\nabsent\n")
    rows = [line.split(",")[2:] for line in kolisten("participants", "ids.txt").out.splitlines()[1:]]
    assert rows == [["mos + cmos", "complete", "4"], ["mos + cmos", "incomplete", "2"], ["", "not seen", "0"]]
    for arguments in ([], ["--study-id", "mos"]):
        assert kolisten("participants", "ids.txt", "--approve", *arguments).out == "whole\n"
    assert "4 votes removed" in kolisten("withdraw", whole.call("hello")["listener"]).out
    assert [vote["study"] for vote in server.records("judgements")] == ["mos", "mos"]


def test_one_invitation_opens_every_part(serve, kolisten):
    server = serve(invited=True)
    take(Listener(server, kolisten("invite", "mos", "cmos").out.strip()), 4)
    assert [vote["study"] for vote in server.records("judgements")] == ["mos", "mos", "cmos", "cmos"]
