import doctest
import re
import shutil
import signal
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest

import kolisten as package
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.problems import InputError
from kolisten.web.server import Server
from tests.frozen.samples import FORMAT_1
from tests.helpers import ROOT, clean_environment, write_study
from tests.running import Listener, fetch
from tests.sound.audio import babble, write_recordings

TEXTS = ["약을 드세요.", "물을 꼭 드세요."]
PUBLIC = [getattr(package, name) for name in package.__all__] + [Server]
PUBLIC += [member for name, member in vars(package.Study).items() if not name.startswith("_")]


def speak(text):
    return babble(len(text)), 16000


@pytest.fixture(autouse=True)
def _in_a_folder_with_recordings(kolisten):
    write_recordings(Path("wavs"), ["1.wav", "2.wav"])


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: getattr(public, "fget", public).__name__)
def test_each_public_name_has_an_example_that_runs(public, request, monkeypatch):
    shutil.copytree(FORMAT_1 / "studies/dictation", "study")
    shutil.copytree(FORMAT_1 / "data", "data")
    study = package.Study("study")
    if public is package.Study.deploy:
        request.getfixturevalue("hub").serve_this_process(monkeypatch)
    names = {"kolisten": package, "speak": speak, "study": study}
    examples = doctest.DocTestParser().get_doctest(public.__doc__, names, "example", None, None)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


@pytest.mark.parametrize(
    "sentences",
    [
        TEXTS,
        pd.Series(TEXTS),
        pd.DataFrame({"번호": [1.0, 2.0, None], "Text": [*TEXTS, None], "tags": [["a", "b"], None, None]}),
        pd.DataFrame({"sentence": TEXTS[::-1]}, index=pd.Index([2, 1], name="id")),
    ],
    ids=["list", "series", "frame", "index"],
)
def test_sentences_may_be_in_memory(sentences):
    package.build(sentences, systems={"mine": Path("wavs")}, out="study")
    assert {clip.sentence: clip.text for clip in load_study("study").clips} == dict(zip("12", TEXTS, strict=True))


@pytest.mark.parametrize(
    "shaped",
    [
        lambda samples: (samples.tolist(), 16000.0),
        lambda samples: (16000, (samples * 32767).astype(np.int16)),
        lambda samples: (samples[None, None], np.int64(16000)),
        lambda samples: (np.stack([samples, samples]), 16000),
    ],
    ids=["list", "rate first", "batch", "channels first"],
)
def test_a_function_may_give_its_samples_as_libraries_do(shaped):
    study = package.build(TEXTS, systems={"mine": lambda text: shaped(speak(text)[0])}, out="study", test="mos")
    assert (study.findings.lines(), study.settings.test) == ([], "mos")
    assert [clip.seconds for clip in load_study("study").clips] == pytest.approx([1.7, 1.7], abs=0.05)


def test_a_function_that_failed_leaves_nothing_for_its_next_version():
    def model(text):
        return babble(30, seconds=3), {TEXTS[0]: 16000}[text]

    with pytest.raises(KeyError):
        package.build(TEXTS, systems={"mine": model}, out="study")

    def model(text):
        return speak(text)

    package.build(TEXTS, systems={"mine": model}, out="study")
    assert max(clip.seconds for clip in load_study("study").clips) < 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sentences": "nowhere.csv"}, "nowhere.csv"),
        ({"sentences": [1, 2]}, "a list of texts"),
        ({"sentences": pd.DataFrame({"words": TEXTS})}, 'no column is called "text"'),
        ({"sentences": pd.DataFrame({"text": ["첫째", *TEXTS]}).tail(2)}, "filtered or reordered"),
        ({"sentences": pd.Series(TEXTS).iloc[::-1]}, "filtered or reordered"),
        ({"sentences": [*TEXTS, "셋째"]}, "`allow_missing=True`"),
        ({"systems": ["wavs"]}, "a name"),
        ({"systems": {"mine": 7}}, "a folder, an engine's name or a function"),
        ({"systems": {"mine": Path("cmd:true")}}, "is not a folder"),
        ({"systems": {"mine": lambda text: babble()}}, "samples and their rate"),
        ({"systems": {"mine": lambda text: None}}, "samples and their rate"),
        ({"out": "wavs/1.wav/study"}, "1.wav"),
        ({"test": ["mos", "smos"]}, "study.serve(smos)"),
        ({"language": "q!"}, "q!"),
        ({"test": "smos"}, "needs a reference"),
        ({"test": "mos", "max_play": 2}, 'no such setting as "max_play"'),
        ({"test": "cmos", "dictation": True}, "`dictation=False`"),
    ],
)
def test_bad_input_is_one_error_that_names_no_flag(changes, message):
    with pytest.raises(package.InputError, match=re.escape(message)) as error:
        package.build(**{"sentences": TEXTS, "systems": {"mine": "wavs"}, "out": "study"} | changes)
    assert ("--" in str(error.value), Path("study/manifest.json").exists()) == (False, False)


def test_serving_sets_no_signal_handler_and_stopping_keeps_the_votes():
    study, handlers = package.Study(write_study(Path("study"))), list(map(signal.getsignal, signal.valid_signals()))
    for total in (2, 4):
        with study.serve() as server:
            assert list(map(signal.getsignal, signal.valid_signals())) == handlers
            Listener(SimpleNamespace(url=server.url.rstrip("/"))).vote(2)
        assert len(study.votes()) == total
    with pytest.raises(OSError, match="refused"):
        fetch(server.url)
    with pytest.raises(InputError):
        package.Study("wavs")


def test_a_study_is_used_again_after_it_has_changed():
    def vote(study, count):
        with study.serve() as server:
            Listener(SimpleNamespace(url=server.url.rstrip("/"))).vote(count)

    def counted(study):
        return study.report().systems["votes"].to_dict()

    study = package.build(TEXTS, systems={"v1": "wavs"}, out="study", drop_hasty=False, sitting=np.int64(9))
    assert (len(study.votes()), counted(study)) == (0, {})
    vote(study, 2)
    package.build(systems={"v2": speak}, out="study")
    vote(study, 4)
    assert counted(study) == {"v1": 4, "v2": 2}

    second = study.copy("second")
    vote(second, 1)
    assert (len(study.votes()), len(second.votes())) == (6, 1)

    study.configure(ask="소음이 거슬리나요?")
    assert (len(study.votes()), counted(study)) == (6, {})
    study.configure(same_question=True)
    shutil.rmtree("study/clips/v2")
    package.build(systems={"v2": lambda text: speak(text * 2)}, out="study")
    assert counted(study) == {"v1": 4}


def test_untitled_studies_do_not_share_the_votes_of_the_release():
    shutil.copytree(FORMAT_1 / "data", "data")
    shutil.copytree(FORMAT_1 / "studies/bare", "bare")
    Path("wavs/manifest.json").write_text('[{"system": "new", "text": "약", "file": "1.wav"}]', encoding="utf-8")
    assert [len(package.Study(name).votes()) for name in ("bare", "wavs")] == [8, 0]


@pytest.mark.parametrize(
    "call",
    [
        lambda study: study.report(out="wavs/1.wav"),
        lambda study: study.report(old="alpha"),
        lambda study: study.report(where="nothing"),
        lambda study: study.report(language="fr"),
        lambda study: study.votes(source="hub"),
        lambda study: study.votes(source="cloud"),
        lambda study: study.deploy("tester/listening"),
        lambda study: study.serve(study),
        lambda study: study.serve("wavs"),
        lambda study: study.copy("wavs"),
        lambda study: study.configure(consent=Path("nowhere.txt")),
        lambda study: study.configure(spoken_checks=99),
        lambda study: package.score("가", "나", language="q!"),
        lambda study: package.analyse(pd.DataFrame({"score": [1]})),
        lambda study: package.analyse("votes.csv"),
    ],
)
def test_every_call_refuses_with_one_error_that_names_no_flag(call):
    with pytest.raises(package.InputError) as error:
        call(package.Study(write_study(Path("study"))))
    assert "--" not in str(error.value)


@pytest.mark.parametrize("settings", [{"invited": True}, {"crowd": {"parameter": "pid"}}], ids=str)
def test_a_try_out_lets_the_organiser_in_and_keeps_no_vote(settings, hub, monkeypatch):
    hub.serve_this_process(monkeypatch)
    with package.Study(write_study(Path("study"), **settings)).try_out() as link:
        address, _, query = link.partition("/?")
        Listener(SimpleNamespace(url=address), query).vote()
    assert not 7860 <= urlsplit(link).port < 7960  # where the real test is served
    assert (Path("data").exists(), hub.requests) == (False, [])


_VOTING = """
import time
from types import SimpleNamespace
from tests.running import API, Listener, fetch
def vote(url):
    listener = Listener(SimpleNamespace(url=url.rstrip("/")))
    for _ in range(2):
        answer = listener.answer(heard=None, scores=[4], plays=[1])
        fetch(f"{listener.server.url}{API}/clip/{answer['trial']}")
        time.sleep(1.8)
        listener.call("judge", **answer)
"""


def test_the_manuals_example_runs_in_jupyter_from_a_wheel(tmp_path):
    from hatchling.builders.wheel import WheelBuilder
    from jupyter_client.manager import start_new_kernel

    with chdir(ROOT):
        [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    install = ["pip", "install", "-q", "--no-index", "--no-deps", "--target", site := tmp_path / "site", wheel]
    subprocess.run([sys.executable, "-m", *install], env=clean_environment(PYTHONPATH=""), check=True)
    shutil.copytree(ROOT / "tests", site / "tests", ignore=shutil.ignore_patterns("frozen", "samples", "__pycache__"))
    page = (ROOT / "docs/reference/python.md").read_text("utf-8")
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    # The link stays on this computer, and a script stands in for the listeners.
    example = re.sub(r"(?m)^    input\(.*", "    vote(server.url)", example.replace("share=True", "share=False"))
    prepare = f"{_VOTING}\nfrom tests.sound.audio import babble\ndef speak(text): return babble(len(text) + 9), 16000"
    manager, client = start_new_kernel(cwd=str(tmp_path), env=clean_environment(PYTHONPATH=site))
    shown = []
    try:
        for cell in (prepare, example, "kolisten.__file__, len(study.votes())"):
            reply = client.execute_interactive(
                cell, output_hook=lambda news: shown.append(news["content"]), timeout=300
            )
            assert reply["content"]["status"] == "ok", reply["content"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    *_, report, last = (content["data"] for content in shown if "data" in content)
    assert last["text/plain"].replace("\n", "") == repr((str(site / "kolisten/__init__.py"), 2))
    assert "mine" in report["text/html"] or "theirs" in report["text/html"]
