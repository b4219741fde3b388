"""The files that a report writes, beside the pages themselves."""

import base64
import io
import re
import resource
import signal

import pandas as pd
import pytest
import soundfile

from kolisten.report import embedded
from kolisten.storage.export import write_votes
from tests.analysis.tables import crossed, typed
from tests.asr.constructed import PLAIN, listen, study_of
from tests.report.studies import document_in, judgements, store
from tests.report.studies import study_of as proofread


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def votes(tmp_path):
    write_votes(tmp_path / "typed.csv", typed())
    crossed({"one": 7, "=two": 4}).to_csv(tmp_path / "rated.csv", index=False)


def test_a_full_disk_leaves_the_earlier_report_whole(tmp_path, kolisten, votes):
    assert kolisten("report", "rated.csv").code == 0
    before, limits = contents(tmp_path / "report"), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, limits[1]))  # the ledgers fit, and report.html does not
    try:
        done = kolisten("report", "typed.csv")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert (done.code, "the disk is full" in done.err) == (2, True)
    assert contents(tmp_path / "report") == before


def test_nothing_of_an_earlier_report_is_left_and_the_users_own_files_stay(tmp_path, kolisten, votes):
    assert kolisten("report", "typed.csv", "--paper").code == 0
    (tmp_path / "report/asr.csv").write_text("the user's own")
    assert kolisten("report", "rated.csv").code == kolisten("report", "rated.csv", "--paper", "--out", "new").code == 0
    assert contents(tmp_path / "report") == {**contents(tmp_path / "new"), "asr.csv": b"the user's own"}
    assert list(pd.read_csv(tmp_path / "report/systems.csv")["system"]) == ["one", "'=two"]


@pytest.mark.parametrize("name", ["pairs.csv", "leaderboard.html"])
def test_a_file_of_the_users_is_never_overwritten(tmp_path, kolisten, votes, name):
    (tmp_path / name).write_text("the user's own")
    done = kolisten("report", "rated.csv", "--out", ".")
    assert (done.code, f"{name} is not from a report" in done.err) == (2, True)
    assert ((tmp_path / name).read_text(), (tmp_path / "report.html").exists()) == ("the user's own", False)


def test_the_authors_manuscript_is_never_taken_for_an_earlier_paper(tmp_path, kolisten, votes):
    (tmp_path / "paper").mkdir()
    for name in ("paper.tex", "methods.tex"):
        (tmp_path / "paper" / name).write_text("the author's own")
    before = contents(tmp_path / "paper")
    assert [kolisten("report", "rated.csv", "--out", ".", *flags).code for flags in ([], ["--paper"])] == [0, 2]
    assert contents(tmp_path / "paper") == before


def test_releases_cannot_be_compared_in_a_test_without_words(kolisten, votes):
    done = kolisten("report", "rated.csv", "--old", "one", "--new", "=two")
    assert (done.code, "need a dictation or a proofreading test" in done.err) == (2, True)


def test_the_unweighted_share_of_steered_answers_is_in_no_file(tmp_path, kolisten):
    """4 suspects of 48 clips are all faulty, and 8 of the 44 others are clean: 4 of 12 answers, but 8.3% of clips."""
    study = proofread(tmp_path / "study", "proofread", PLAIN * 4, ["alpha"])
    suspect, clean = {"group": "suspect", "group_size": 4, "marks": (0,)}, {"group": "clean", "group_size": 44}
    answers = [
        vote.model_copy(update={"round_size": 48, **(clean if place % 3 else suspect)})
        for place, vote in enumerate(judgements(study, 12, {"alpha": 1})[::4])
    ]
    store(answers, tmp_path / "data")
    summary = kolisten("report", "--study", "study", "--paper").out
    assert "alpha has a fault rate of 8.3%" in summary
    texts = [data.decode() for name, data in contents(tmp_path / "report").items() if name[-3:] not in ("pdf", "png")]
    assert not [text for text in (summary, *texts) if re.search(r"33\.3(?!\d)|0\.3333|(?<![\d.])33%", text)]


@pytest.fixture
def releases(tmp_path):
    """v1 gets the first word of four sentences wrong, of which the last is held out. v2 has mended the first two."""
    sentences = [{"text": text, "held_out": number == 3} for number, text in enumerate(PLAIN)]
    study = study_of(tmp_path / "study", sentences, systems=["v1", "v2"])
    faults = {"v1": PLAIN[:4], "v2": PLAIN[2:5]}
    heard = listen(study, lambda clip, _: "쾅" + clip.text[1:] if clip.text in faults[clip.system] else clip.text, 8)
    heard.to_csv(tmp_path / "votes.csv", index=False)
    return study


def clips_in(folder):
    found = re.findall(
        r'src="data:audio/flac;base64,([^"]+)" aria-label="([^"]+)"', (folder / "report.html").read_text("utf-8")
    )
    return {label: soundfile.read(io.BytesIO(base64.b64decode(data)))[0] for data, label in found}


def test_faulty_words_are_listed_play_their_clips_and_are_followed_across_releases(tmp_path, kolisten, releases):
    summary = kolisten("report", "votes.csv", "--study", "study", "--old", "v1", "--new", "v2").out
    assert "From v1 to v2: fixed 2, still wrong 1, new 1, unchecked 0." in summary
    assert "Fixed: 내과 and 외과" in summary
    folder = tmp_path / "report"
    changes = {row["word"]: row["status"] for row in document_in(folder)["word_changes"]}
    assert changes == {"내과": "fixed", "외과": "fixed", "안과": "still_wrong", "약국": "new"}
    words = pd.read_csv(folder / "words.csv").set_index(["system", "word"])
    assert words.loc["v1", "내과"][["heard", "wrong", "faulty", "heard_as"]].tolist() == [8, 8, True, "쾅과 (8)"]
    clips = clips_in(folder)
    assert set(clips) == {"v1, 내과", "v1, 외과", "v1, 안과", "v2, 안과", "v2, 약국"}
    assert clips["v1, 내과"] == pytest.approx(soundfile.read(releases.clips[0].path)[0], abs=1e-4)
    assert not [name for name, data in contents(folder).items() if "치과".encode() in data]


@pytest.mark.parametrize(("limit", "size", "clips"), [("MOST_CLIPS", 2, 2), ("MOST_BYTES", 100, 0)])
def test_the_embedded_clips_are_bounded(tmp_path, kolisten, releases, monkeypatch, limit, size, clips):
    monkeypatch.setattr(embedded, limit, size)
    assert kolisten("report", "votes.csv", "--study", "study").code == 0
    assert len(clips_in(tmp_path / "report")) == clips
