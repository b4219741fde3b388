"""A held-out sentence stays in the study, the votes and the organiser's own export. No other file may hold it.

Listeners also write it in every comment, since those must stay as private.
"""

import io
import json
import unicodedata
import zipfile

import pandas as pd
import pytest
import soundfile

from kolisten import deployment
from kolisten.cli import app
from kolisten.evaluation.building.loading import load_study
from kolisten.storage.export import EXPORTS
from tests.helpers import SENTENCES, write_study, write_tone
from tests.running import API, Listener, fetch

PLANTED, WORD = "쀍쮉똠 창구로 가세요", "쀍쮉똠"
SPELLINGS = [WORD, unicodedata.normalize("NFD", WORD), json.dumps(WORD)[1:-1], "쀍쮉"]
PRIVATE = ("study", "server-0/data", "asr.csv")
# These write only the study or the votes, or are given no study's sentences.
NOT_RUN_HERE = {"wizard", "build", "configure", "transcribe", "serve", "invite", "participants", "score"}


def holds_it(name, content):
    if name.endswith(".parquet"):
        content = pd.read_parquet(io.BytesIO(content)).to_csv().encode()
    elif zipfile.is_zipfile(io.BytesIO(content)):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return any(holds_it(member, archive.read(member)) for member in archive.namelist())
    return any(spelling.encode() in content for spelling in SPELLINGS)


def is_planted(listener, trial):
    """A dictation hides its sentence, but the planted one's clips are the long ones."""
    return (
        soundfile.info(io.BytesIO(fetch(f"{listener.server.url}{API}/{trial['clips'][0].lstrip('/')}")[1])).duration
        > 0.4
    )


def take_the_test(listener):
    """Everyone gets the planted word wrong, so that it would top every list of faults."""
    while trials := listener.call("deal")["trials"]:
        if words := trials[0]["words"]:
            answer = {"marks": [0] if WORD in words[0] else []}
        else:
            answer = {"scores": [5], "heard": "쀍쮉 창구로 가세요" if is_planted(listener, trials[0]) else SENTENCES[0]}
        listener.call("judge", trial=trials[0]["token"], plays=[1], seconds=5, comment=WORD, **answer)


@pytest.mark.parametrize("test", ["dictation", "proofread"])
def test_no_default_command_writes_it(online, launch, hub, tmp_path, monkeypatch, test):
    sentences = [*SENTENCES, {"text": PLANTED, "held_out": True}]
    write_study(tmp_path / "study", sentences, test=test, drop_hasty=False, leaderboard=True, comments=True)
    for pitch, path in enumerate(tmp_path.glob("study/clips/*-6.flac"), 900):
        write_tone(path, pitch, seconds=0.5)
    study = load_study(tmp_path / "study")
    transcripts = [(clip.system, clip.sentence, clip.text.replace("창구", "친구")) for clip in study.clips]
    pd.DataFrame(transcripts, columns=["system", "sentence", "transcript"]).to_csv("asr.csv", index=False)
    assert online("transcribe", "study", "--import", "asr.csv").code == 0

    server = launch(EVAL_STUDY=study.folder, **hub.variables)
    for _ in range(8):
        take_the_test(listener := Listener(server))
    pseudonym, written, refusals = listener.call("hello")["listener"], {}, []
    for page in ("/", "/leaderboard", "/leaderboard.json"):
        status, written[page] = fetch(server.url + page)
        assert status == 200
    server.terminate()
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    monkeypatch.setenv("EVAL_DATA_DIR", str(server.data))
    monkeypatch.setattr(deployment, "app_files", lambda: {"kolisten/__init__.py": b"pass"})

    commands = (
        "check study",
        "report",
        "report --study study --paper --out paper --old alpha --new bravo",
        "verify report",
        f"gate --new alpha --old bravo --margin {'score' if test == 'dictation' else 'fault_rate'}=0.3",
        "probe study",
        "compare study asr.csv --out compared",
        "simulate study --listeners 6 --out simulated.csv",
        "export open.csv --publish",
        "export open.parquet --publish",
        "export dataset --push tester/open",
        *(f"export {name}.jsonl --records {name}" for name in list(EXPORTS)[1:]),
        "deploy tester/ears study",
        "export own.csv",
        "report own.csv --out from-export",
        "reopen study",
        f"withdraw {pseudonym}",
    )
    assert {command.split()[0] for command in commands} | NOT_RUN_HERE == {
        each.name for each in app.registered_commands
    }
    for command in commands:
        done = online(*command.split())
        written[f"the output of {command}"] = (done.out + done.err).encode()
        refusals += [f"{command}: {done.err}"] * (done.code == 2)

    written |= {
        path.relative_to(tmp_path).as_posix(): path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()
    }
    for repo in (("space", "tester/ears"), ("dataset", "tester/open")):
        written |= {f"{repo[1]}/{path}": content for path, content in hub.repos[repo].files.items()}
    found = [name for name, content in written.items() if not name.startswith(PRIVATE) and holds_it(name, content)]
    assert (found, refusals) == (["own.csv"], [])
    [label] = {arrival["network"] for arrival in server.records("arrivals")}
    assert [
        name for name, content in written.items() if not name.startswith(PRIVATE) and label.encode() in content
    ] == []
