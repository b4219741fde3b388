"""Dataset cards, and that the real `datasets` loads what they describe."""

import json
import subprocess
import sys

import pytest
from huggingface_hub import DatasetCard

from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.scoring.marks import Entity
from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.evaluation.trials.response import Response
from kolisten.evaluation.votes.columns import DICTATION_COLUMNS
from kolisten.storage.cards import vote_repo_card
from kolisten.storage.stored import FOLDERS, from_line, to_line
from kolisten.storage.vote_repo import VoteRepo
from tests.frozen.samples import hub_files
from tests.helpers import clean_environment, make_vote
from tests.loopback_hub import TOKEN, VOTE_REPO, Repo
from tests.storage.records import make_judgement, one_of_each_kind, write_study_of

FIRST_CARD = hub_files()["README.md"]
LOAD = """
import json, sys, datasets
datasets.config.USE_PARQUET_EXPORT = False  # it would ask a second host, which the loopback Hub lacks
for repo, config in json.loads(sys.argv[1]):
    rows = datasets.load_dataset(repo, config, split="train")
    audio = [name for name, feature in rows.features.items() if isinstance(feature, datasets.Audio)]
    print(json.dumps([audio, rows.remove_columns(audio).to_list()]))
"""


def load_datasets(wanted, hub, tmp_path):
    """In another process, since the library reads the Hub's address when it is imported."""
    environment = clean_environment(HF_HOME=tmp_path / "hf", HF_UPDATE_DOWNLOAD_COUNTS=0, **hub.variables)
    done = subprocess.run([sys.executable, "-c", LOAD, json.dumps(wanted)], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return list(map(json.loads, done.stdout.splitlines()))


@pytest.mark.slow
def test_datasets_loads_every_folder_and_a_published_dataset(online, hub, repo, open_database, tmp_path):
    # The release wrote the card and the first shards, which lack columns that later ones have.
    hub.repos["dataset", VOTE_REPO] = Repo(history={"1" * 40: hub_files()})
    fuller = {"variants": ("30분",), "entities": (Entity(text="분", aliases=("a",)),), "heard": "삼십 분"}
    later = [
        make_vote(score_clarity=3, comment="잡음", speaker="p1", **fuller),
        *(make_judgement(test, marks=[1], **fuller) for test in TESTS),
    ]
    old = open_database("old")
    for records in (one_of_each_kind(), later):
        old.add(records)
        repo.exchange(old)

    study = load_study(write_study_of("cmos", tmp_path / "study"))
    open_database().add([comparison := make_judgement("cmos", study.clips[:2], study="cmos")])
    VoteRepo(TOKEN, "tester/no-dictation", [study]).exchange(open_database())
    assert online("export", "out", "--push", "tester/open", "--study", "study", "--source", "local").code == 0

    folders = [(VOTE_REPO, None if folder == "votes" else folder) for folder in FOLDERS]
    *loaded, (_, new), (audio, published) = load_datasets(
        [*folders, ("tester/no-dictation", None), ("tester/open", None)], hub, tmp_path
    )
    stored = [record for _, record in old.after(0)]
    for folder, (_, rows) in zip(FOLDERS, loaded, strict=True):
        # `datasets` gives None for a field that an older line lacks, and drops the zone of a time in whole seconds.
        rows = [row | {"time": row["time"].removesuffix("Z") + "Z"} for row in rows]
        lines = (json.dumps({name: cell for name, cell in row.items() if cell is not None}) for row in rows)
        assert {from_line(folder, line) for line in lines} == {each for each in stored if to_line(each)[0] == folder}
    assert {row["format"] for row in loaded[0][1]} == {1, 2}
    assert list(loaded[0][1][0])[: len(DICTATION_COLUMNS)] == list(DICTATION_COLUMNS)
    assert list(map(Response.model_validate, new)) == [comparison]
    assert (audio, [row["score"] for row in published]) == (["audio_a", "audio_b"], [-1])


def test_what_the_owner_added_to_a_card_stays():
    card = DatasetCard(FIRST_CARD.decode() + "\nMy own notes.\n")
    card.data["license"], card.data["language"] = "cc-by-4.0", "ko"
    card.data["configs"].append({"config_name": "mine", "data_files": "mine.csv"})
    updated = vote_repo_card(str(card).encode(), {"judgements", "votes"}, "en")
    after = DatasetCard(updated.decode())
    assert [config["config_name"] for config in after.data["configs"]] == ["default", "judgements", "mine"]
    assert (after.data["license"], after.data["language"], after.text) == ("cc-by-4.0", ["ko", "en"], card.text)
    assert vote_repo_card(updated, {"votes", "judgements"}, "en") == updated


@pytest.mark.parametrize("damaged", [b"---\nconfigs: [\n---\ntext", b"---\n- a list\n---\n", b"\xff"])
def test_a_card_that_cannot_be_read_is_left_as_it_is(damaged):
    assert vote_repo_card(damaged, {"votes"}, "ko") == damaged


@pytest.mark.parametrize(("language", "name"), [("ko", "Korean"), ("en", "English"), ("ja", "Japanese")])
def test_a_new_card_names_the_studys_language(language, name):
    card = DatasetCard(vote_repo_card(None, {"votes"}, language).decode())
    assert (card.data["language"], f"{name} speech" in card.text) == ([language], True)
