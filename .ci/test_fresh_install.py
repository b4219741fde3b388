"""What a new user does first, on the Python that PYTHON names. It installs from the network, into .venv-run."""

import io
import json
import os
import shutil
import subprocess

import pytest
import soundfile
from ctranslate2.converters import TransformersConverter

from tests.helpers import ROOT, clean_environment
from tests.running import API, Listener, Server, fetch

BIN = ROOT / ".venv-run" / "bin"


@pytest.fixture(scope="module", autouse=True)
def _installed():
    shutil.rmtree(BIN.parent, ignore_errors=True)
    subprocess.run(["make", ".venv-run/installed", f"PYTHON={os.environ['PYTHON']}"], cwd=ROOT, check=True)


def hear_and_vote(server):
    """Gives the votes that the server has stored by the time it stops."""
    server.start()
    try:
        listener = Listener(server)
        status, clip = fetch(f"{server.url}{API}/{listener.call('deal')['trials'][0]['clips'][0]}")
        assert (status, soundfile.info(io.BytesIO(clip)).duration > 1) == (200, True)
        listener.vote()
    finally:
        server.terminate()
    return server.records()


def test_make_run_takes_a_listener_to_a_stored_vote(tmp_path):
    assert len(hear_and_vote(Server(tmp_path, command=["make", "-C", ROOT, "run"], PYTHONPATH=""))) == 1


def test_an_install_from_a_git_url_builds_serves_transcribes_and_reports(tmp_path):
    def run(program, *arguments):
        subprocess.run([BIN / program, *arguments], cwd=tmp_path, env=clean_environment(PYTHONPATH=""), check=True)

    run("pip", "install", "-q", f"kolisten[whisper,test] @ git+{ROOT.as_uri()}")
    converter = TransformersConverter("openai/whisper-tiny", copy_files=["tokenizer.json", "preprocessor_config.json"])
    converter.convert(str(tmp_path / "whisper-tiny"), quantization="int8")
    clips = json.loads((ROOT / "audio/manifest.json").read_bytes())["clips"]
    clips = [clip for clip in clips if clip["system"] == "mbrola-hn1"][:3]
    (tmp_path / "sentences.txt").write_text("\n".join(clip["text"] for clip in clips), encoding="utf-8")
    (tmp_path / "wavs").mkdir()
    for number, clip in enumerate(clips, 1):
        shutil.copy(ROOT / "audio" / clip["file"], tmp_path / "wavs" / f"{number}.flac")

    run("kolisten", "build", "sentences.txt", "--system", "mine=wavs", "--out", "study")
    run("kolisten", "configure", "study", "--no-drop-hasty")  # this listener does not wait for the clip's end
    hear_and_vote(Server(tmp_path, command=[BIN / "kolisten", "serve", "study"], PYTHONPATH=""))
    run("kolisten", "transcribe", "study", "--model", "whisper-tiny", "--device", "cpu")
    run("kolisten", "report", "--study", "study", "--out", "report")

    report = json.loads((tmp_path / "report/report.json").read_bytes())
    assert [(row["system"], row["votes"]) for row in report["systems"]] == [("mine", 1)]
    assert [(row["recogniser"], row["clips"]) for row in report["asr"]] == [("whisper-tiny", 3)]
