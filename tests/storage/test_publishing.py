"""`export --publish`, `--dataset` and `--push`: a text that anything marks, or that nothing vouches for, stays in."""

import hashlib
import io
import json
import shutil

import pandas as pd
import pytest
import soundfile
from huggingface_hub import DatasetCard

from kolisten.environment import SHIPPED_STUDY, Environment
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.study.listening_tests import REFERENCE, TESTS
from kolisten.evaluation.votes.records import Arrival, Enrolment, StudyVersion
from tests.helpers import SENTENCES, make_vote, write_study
from tests.loopback_hub import VOTE_REPO, Repo
from tests.manual import follow
from tests.running import Listener
from tests.storage.records import make_judgement, write_study_of

OPEN, SECRET = SENTENCES[:2]
MARKED = [OPEN, {"text": SECRET, "held_out": True}]


def vote_on(clip, **fields):
    about = {"sentence": clip.sentence, "clip_sha256": clip.sha256, "reference": clip.text, "heard": clip.text}
    return make_vote(**about | fields)


@pytest.fixture
def study(tmp_path, open_database):
    """Votes on two sentences, neither of them marked yet."""
    study = load_study(write_study(tmp_path / "study", [OPEN, SECRET]))
    open_database().add(map(vote_on, study.clips))
    return study


@pytest.fixture
def publish(kolisten, tmp_path):
    """Gives the sentences that are in the published file, and what the command said."""

    def run(*arguments):
        done = kolisten("export", "open.csv", "--publish", *arguments)
        assert done.code == 0, done.err
        return [text for text in (OPEN, SECRET) if text in (tmp_path / "open.csv").read_text("utf-8")], done.err

    return run


def test_a_mark_made_after_serving_is_found_without_a_flag(launch, publish, tmp_path, monkeypatch):
    server = launch(EVAL_STUDY=write_study(tmp_path / "study", [OPEN, SECRET]))
    Listener(server).vote(4)
    monkeypatch.setenv("EVAL_DATA_DIR", str(server.data))
    assert publish() == ([OPEN, SECRET], "")
    write_study(tmp_path / "study", MARKED)
    assert publish() == ([OPEN], "")


@pytest.mark.parametrize("fate", ["never remembered", "moved", "replaced by another study", "damaged"])
def test_votes_whose_study_cannot_be_found_lose_every_text(study, publish, tmp_path, fate):
    if fate != "never remembered":
        Environment.read().remember_study(study)
    write_study(tmp_path / "rebuilt", MARKED)
    if fate == "moved":
        shutil.rmtree(study.folder)
    elif fate == "replaced by another study":
        write_study_of("mos", study.folder)
    elif fate == "damaged":
        (study.folder / "manifest.json").write_text("{")
    published, said = publish()
    assert (published, "--study" in said) == ([], True)
    assert publish("--study", "rebuilt")[0] == [OPEN]


def test_a_study_on_a_hub_that_is_down_is_not_judged_by_its_old_copy(study, publish, online, hub, monkeypatch):
    files = {path.relative_to(study.folder).as_posix(): path.read_bytes() for path in study.folder.rglob("*.*")}
    hub.repos["dataset", "tester/study"] = Repo(history={"1" * 40: files})
    monkeypatch.setenv("EVAL_STUDY", "hf://datasets/tester/study")
    assert publish("--source", "local")[0] == [OPEN, SECRET]
    hub.faults[""] = 503
    assert publish("--source", "local")[0] == []


@pytest.mark.parametrize("marked_by", ["a later vote", "a stored manifest", "another study", "the served copy"])
def test_a_mark_anywhere_covers_every_vote_on_the_sentence(study, publish, open_database, tmp_path, marked_by):
    marked = load_study(write_study(tmp_path / "marked", MARKED))
    if marked_by == "a later vote":
        open_database().add([vote_on(study.clips[-1], held_out=True)])
    elif marked_by == "a stored manifest":
        version = {"manifest_sha256": marked.manifest_sha256, "manifest": marked.manifest_text}
        open_database().add([StudyVersion(study=study.id, time=make_vote().time, **version)])
    elif marked_by == "another study":
        open_database().add([make_judgement(study="other", sentence="x", reference=SECRET, restricted=True)])
    else:
        Environment.read().remember_study(marked)
    assert publish("--study", "study")[0] == [OPEN]


@pytest.mark.parametrize("target", [["open.csv", "--publish"], ["out", "--dataset"], ["out", "--push", "tester/open"]])
def test_among_several_studies_only_the_one_that_is_named_is_published(study, online, open_database, tmp_path, target):
    open_database().add([make_vote(study="unreleased", system="next-model", reference="비밀 문장")])
    done = online("export", *target)
    assert (done.code, "tones, unreleased" in done.err, (tmp_path / target[0]).exists()) == (2, True, False)
    assert online("export", *target, "--study", "study").code == 0
    rows = pd.read_csv("open.csv") if "--publish" in target else pd.read_parquet("out/data/train.parquet")
    assert (len(rows), set(rows["study"]), "next-model" in rows.to_csv()) == (4, {"tones"}, False)


def test_comments_network_labels_and_a_withheld_sentences_words_are_not_published(
    study, kolisten, open_database, tmp_path
):
    proofread = {"sentence": "s2", "reference": SECRET, "words": SECRET.split(), "marks": [0], "instruction": "슬프게"}
    arrival = Arrival(study=study.id, listener="L-1", time=make_vote().time, network="n-7f3a")
    open_database().add([arrival, make_vote(comment="제 이름은"), make_judgement("proofread", **proofread)])
    write_study(tmp_path / "study", MARKED)
    assert kolisten("export", "open.jsonl", "--publish", "--study", "study").code == 0
    published = (tmp_path / "open.jsonl").read_text("utf-8")
    assert [text for text in ("n-7f3a", "제 이름은", "슬프게", "드세요") if text in published] == []
    assert json.loads(published.splitlines()[-1])["marks"] == [0]


def test_votes_on_the_shipped_study_need_no_flag(kolisten, open_database, tmp_path):
    shipped = load_study(SHIPPED_STUDY)
    clip = next(clip for clip in shipped.clips if not clip.held_out)
    open_database().add([vote_on(clip, study=shipped.id)])
    assert kolisten("export", "open.jsonl", "--publish").err == ""
    assert json.loads((tmp_path / "open.jsonl").read_bytes())["reference"] == clip.text


def test_a_plain_export_warns_of_marked_texts_and_only_it_has_listeners_answers(
    study, kolisten, open_database, tmp_path
):
    assert kolisten("export", "all.csv").err == ""
    vote = vote_on(study.clips[-1], held_out=True)
    answers = [{"question": "age", "answer": "쉰 살 이상"}]
    open_database().add([vote, Enrolment(study=study.id, listener=vote.listener, time=vote.time, answers=answers)])
    assert "add --publish" in kolisten("export", "all.csv").err
    kolisten("export", "open.csv", "--publish", "--study", "study")
    assert ["쉰 살" in (tmp_path / name).read_text("utf-8") for name in ("all.csv", "open.csv")] == [True, False]


def test_a_withheld_text_with_a_lone_bar_has_the_ledgers_hash(kolisten, open_database, tmp_path):
    study = load_study(write_study(tmp_path / "study", [OPEN, {"text": "왼쪽 | 오른쪽", "held_out": True}]))
    open_database().add(vote_on(clip, system=clip.system, listener=name) for clip in study.clips for name in "ab")
    kolisten("export", "open.csv", "--publish", "--study", "study")
    assert kolisten("report", "--study", "study").code == 0
    [digest] = pd.read_csv(tmp_path / "open.csv", dtype=str)["ref_sha256"].dropna().unique()
    assert digest == hashlib.sha256("왼쪽 || 오른쪽".encode()).hexdigest()[:16]
    assert any(digest.encode() in path.read_bytes() for path in (tmp_path / "report/audit").rglob("*.*"))


@pytest.mark.parametrize("test", [test for test in TESTS if test not in ("dictation", "proofread")])
def test_a_dataset_has_every_clip_that_was_heard(kolisten, open_database, tmp_path, test):
    study = load_study(write_study_of(test, tmp_path / "study", MARKED, language="ko"))
    reference = study.companions.get("s1", {}).get(REFERENCE)
    clips = [*study.clips[:2], *([reference] if test == "mushra" else [])]
    hidden = make_judgement(test, study.clips[2:], study=test, sentence="s2", reference=SECRET)
    open_database().add([make_judgement(test, clips, study=test), hidden])
    done = kolisten("export", "out", "--dataset", "--study", "study")
    assert (done.code, done.err) == (0, "")
    rows = pd.read_parquet(tmp_path / "out/data/train.parquet")
    shown, audio = rows[rows["sentence"] == "s1"], rows.filter(like="audio")
    expected = {
        "rating": {"audio": clips[:1]},
        "comparison": {"audio_a": clips[:1], "audio_b": clips[1:]},
        "mushra": {"audio": clips},
    }[TESTS[test].trial] | ({"audio_reference": [reference]} if reference else {})
    found = {column: {cell["bytes"] for cell in shown[column]} for column in audio}
    assert found == {column: {clip.path.read_bytes() for clip in heard} for column, heard in expected.items()}
    assert audio[rows["sentence"] == "s2"].isna().all(axis=None)
    assert SECRET not in rows.to_csv()
    assert f"| `{test}` | {TESTS[test].title} |" in (tmp_path / "out/README.md").read_text("utf-8")


def test_the_card_follows_the_studys_language(kolisten, open_database, tmp_path):
    study = load_study(write_study(tmp_path / "study", ["Take a seat"], language="en"))
    open_database().add(map(vote_on, study.clips))
    kolisten("export", "out", "--dataset", "--study", "study")
    card = DatasetCard.load(tmp_path / "out/README.md")
    assert (card.data["language"], "English speech" in card.text, "Korean" in card.text) == (["en"], True, False)


def test_a_dataset_of_a_study_that_is_not_found_is_refused(study, kolisten, tmp_path):
    done = kolisten("export", "out", "--dataset")
    assert (done.code, "--study" in done.err, (tmp_path / "out").exists()) == (2, True, False)


def test_a_pushed_dataset_has_the_audio_and_no_held_out_text(study, online, hub, tmp_path):
    write_study(tmp_path / "study", MARKED)
    done = online("export", "out", "--push", "tester/open", "--study", "study")
    assert done.code == 0, done.err
    assert hub.dataset("tester/open").private
    rows = pd.read_parquet(io.BytesIO(hub.dataset("tester/open").files["data/train.parquet"]))
    rows = rows.drop_duplicates("sentence").set_index("sentence")
    assert soundfile.info(io.BytesIO(rows.audio["s1"]["bytes"])).duration == pytest.approx(study.clips[0].seconds)
    assert rows.audio["s2"] is None
    assert rows.ref_sha256["s2"] == hashlib.sha256(SECRET.encode()).hexdigest()[:16]
    assert SECRET not in rows.drop(columns="audio").to_csv()


@pytest.mark.parametrize("is_open", [False, True])
def test_until_a_dataset_is_opened_a_push_erases_what_the_last_one_showed(study, online, hub, tmp_path, is_open):
    def texts_in_history():
        assert online("export", "out", "--push", "tester/open", "--study", "study").code == 0
        pushed = [files["data/train.parquet"] for files in repo.history.values() if "data/train.parquet" in files]
        return {text for content in pushed for text in pd.read_parquet(io.BytesIO(content))["reference"] if text}

    repo = hub.repos["dataset", "tester/open"] = Repo()
    assert (texts_in_history(), len(repo.history)) == ({OPEN, SECRET}, 2)  # a history that is not kolisten's stays
    write_study(tmp_path / "study", MARKED)
    repo.private = not is_open
    assert texts_in_history() == ({OPEN, SECRET} if is_open else {OPEN})


def test_a_dataset_is_not_pushed_over_the_votes(study, online, hub, repo, open_database):
    repo.exchange(open_database())
    head = hub.dataset().head
    assert (online("export", "out", "--push", VOTE_REPO, "--study", "study").code, hub.dataset().head) == (2, head)


def test_the_how_to_page(study, online, hub, open_database, tmp_path):
    open_database().add([vote_on(study.clips[0], listener="L-0123456789abcdef")])
    write_study(tmp_path / "study", MARKED)
    follow("publish-votes", online)
    published = pd.read_csv(tmp_path / "open.csv")
    assert (published["withheld"].sum(), set(published["listener"])) == (2, {"L-1"})
    assert "data/train.parquet" in hub.dataset("you/listening-test-results").files
