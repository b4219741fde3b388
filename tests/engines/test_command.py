import json
import shlex
import sys

import pytest

from kolisten.evaluation.engines.command import Command
from kolisten.evaluation.engines.voice import EngineError

ECHO = shlex.join([sys.executable, "-c", "import json, sys; print(json.dumps([*sys.argv[1:], sys.stdin.read()]))"])


@pytest.mark.parametrize("text", ["약; touch made", "$(touch made) `touch made`", "' \" && touch made", "{out} {seed}"])
def test_a_sentence_arrives_as_one_argument_and_runs_nothing(tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    Command(f"{ECHO} {{text}} --say={{text}} {{seed}}", 7).speak(text, tmp_path / "out")
    assert json.loads((tmp_path / "out").read_text()) == [text, f"--say={text}", "7", text + "\n"]
    assert not (tmp_path / "made").exists()


def test_a_sentence_is_not_taken_for_an_option(tmp_path):
    Command(f"{ECHO} {{text}}", 0).speak("-5도입니다", tmp_path / "out")
    assert json.loads((tmp_path / "out").read_text())[0] == " -5도입니다"


def test_a_script_gets_its_sentence_from_a_file(tmp_path):
    voice = Command("sh -c 'cat {spoken_file} > {out}'", 0)
    voice.speak(voice.given("3시", "세 시"), tmp_path / "out")
    assert (tmp_path / "out").read_text("utf-8") == "세 시\n"


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("sh -c 'say {text} > {out}'", "arguments of their own"),
        ("sh -c {text}", "arguments of their own"),
        ("python -c \"say('{spoken}')\"", "arguments of their own"),
        ("{text} {out}", "name a program"),
        ("say 'open", "cannot be read"),
        ("no-such-program-here {out}", "not found"),
        ("true {out}", "wrote nothing"),
        ("false {out}", "exit code 1"),
    ],
)
def test_commands_that_cannot_work(tmp_path, template, message):
    with pytest.raises(EngineError, match=message):
        voice = Command(template, 0)
        voice.version()
        voice.speak("약", tmp_path / "out")
