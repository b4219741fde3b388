"""The how-to pages on making a study are followed as they are written."""

import json
from pathlib import Path

import pytest

from kolisten.evaluation.building.loading import load_study
from tests.analysis.tables import compared, crossed
from tests.helpers import SENTENCES, write_tone
from tests.manual import blocks_in, follow
from tests.running import API, Listener, fetch


def write_voices(*folders, names):
    for place, folder in enumerate(folders):
        for number, name in enumerate(names):
            write_tone(Path(folder) / f"{name}.wav", pitch=200 + 100 * place + 9 * number, seconds=0.6, rate=22050)


def read_report(folder):
    return json.loads(Path(folder, "report.json").read_text(encoding="utf-8"))


def clips_of(listener):
    if not listener.state["trials"]:
        listener.call("deal", more=True)
    return [fetch(f"{listener.server.url}{API}/{path}")[1] for path in listener.state["trials"][0]["clips"]]


def test_first_study(kolisten, launch, tmp_path):
    Path("sentences.csv").write_text(blocks_in("first-study", "csv")[0], encoding="cp949")
    write_voices("wavs", "other", names=["1", "002", "3"])

    def serve(study, *_):
        # These listeners do not wait for their clips.
        assert kolisten("configure", study, "--no-drop-hasty").code == 0
        server = launch(EVAL_STUDY=tmp_path / study, EVAL_DATA_DIR=tmp_path / "data")
        for _ in range(3):
            Listener(server).vote(6)

    follow("first-study", kolisten, serve=serve, simulate=lambda *given: kolisten("simulate", *given, "--runs", 10))
    assert {row["system"]: row["votes"] for row in read_report("report")["systems"]} == {"mine": 9, "theirs": 9}


def test_choose_a_test(kolisten, launch, tmp_path):
    Path("sentences.csv").write_text("\n".join(SENTENCES), encoding="utf-8")
    write_voices("new", "old", "human", names=range(1, 6))

    def serve(*options):
        listener = Listener(launch(EVAL_STUDY="", arguments=options))
        assert len(clips_of(listener)) == 2
        listener.call("judge", trial=listener.state["trials"][0]["token"], scores=[2], plays=[1, 1], seconds=9)
        return [(each["study"], each["score"]) for each in listener.server.records("judgements")]

    demo, *_ = follow("choose-a-test", kolisten, serve=serve)
    assert demo == [("clinic-front-desk-demo-cmos", 2)]
    assert str(load_study(tmp_path / "noisy").settings.condition) == "noise at 0 dB, seed 0, telephone"
    report = read_report("preview")
    assert (report["simulated"], report["design"]["test"], report["design"]["scale_high"]) == (True, "mos", 7)


@pytest.mark.parametrize("options", [["study", "--test", "mos"], ["--test", "mso"]])
def test_a_demo_is_of_a_known_test_and_of_the_shipped_clips(kolisten, options):
    done = kolisten("serve", *options)
    assert (done.code, "--test" in done.err) == (2, True)


def test_existing_corpus(kolisten, tmp_path):
    names = [f"LJ001-000{number}" for number in (1, 2, 3)]
    write_voices("corpus/wavs", names=names)
    write_voices("unused", "output", names=[f"{name}_gen" for name in names])
    lines = ["It costs $42.|It costs forty two dollars.", "Good morning.|Good morning.", "Sit down.|Sit down."]
    Path("corpus/metadata.csv").write_text("".join(f"{n}|{line}\n" for n, line in zip(names, lines, strict=True)))
    ratings = crossed({"mine": 4, "baseline": 3}).rename(columns={"listener": "who"})
    ratings = ratings.assign(score=ratings["score"].clip(1, 5), utmos=(ratings["system"] == "mine") + 2.91)
    ratings.to_csv("ratings.csv", index=False)
    compared({("mine", "baseline"): 1}).to_csv("cmos.csv", index=False)

    built, *_ = follow("existing-corpus", kolisten)
    for line in blocks_in("existing-corpus", "text")[0].splitlines():
        assert line in built.out + built.err
    assert load_study(tmp_path / "study").clips[0].variants == ("It costs forty two dollars.",)
    assert [read_report(out)["pairs"][0]["better"] for out in ("ratings-report", "cmos-report")] == ["mine", "mine"]
