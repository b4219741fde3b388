"""One-line dummies and runners that any test may use."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import numpy as np
import pytest
import soundfile

from kolisten.evaluation.trials.response import Played, Response

ROOT = Path(__file__).resolve().parent.parent
SENTENCES = [
    "삼십 분 기다리세요",
    "약은 세 번 드세요",
    "신분증을 보여 주세요",
    "내과는 왼쪽입니다",
    "영수증을 드릴게요",
]


def outside_data(name):
    """A public data set that is not part of the project. The test is skipped where it is absent."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is not here")
    return path


def clean_environment(**variables):
    """The process's environment without anything that could point a test at real votes or the real Hub."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("EVAL_", "HF_TOKEN", "SPACE_", "GRADIO_"))}
    return {**kept, "PYTHONPATH": str(ROOT), **{k: str(v) for k, v in variables.items()}}


def run_kolisten(*arguments, cwd, **variables):
    command = [sys.executable, "-m", "kolisten", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=clean_environment(**variables), capture_output=True, text=True)


def write_tone(path, pitch=220, seconds=0.3, rate=16000):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, 0.2 * np.sin(2 * np.pi * pitch * np.arange(int(seconds * rate)) / rate), rate)
    return path


def write_study(folder, sentences=SENTENCES, systems=("alpha", "bravo"), **settings):
    """A study of short tones. A sentence is its text, or a dict of a clip's fields."""
    clips = []
    for number, sentence in enumerate(sentences, 1):
        for system in systems:
            file = f"clips/{system}-{number}.flac"
            write_tone(folder / file, pitch=200 + 7 * len(clips))
            fields = sentence if isinstance(sentence, dict) else {"text": sentence}
            clips.append({"system": system, "sentence": f"s{number}", "file": file, **fields})
    manifest = {"format": 1, "id": "tones", "title": "Tones", "settings": settings, "clips": clips}
    (folder / "manifest.json").write_text(json.dumps(manifest, ensure_ascii=False), encoding="utf-8")
    return folder


def make_vote(system="alpha", clip_sha256="0" * 64, clip_seconds=2.0, plays=1, anchor=False, **fields):
    """A dictation on the usual scale. With a study given, it counts only with its clip's real hash."""
    defaults = {
        "vote_id": uuid4().hex, "study": "tones", "listener": "L-1", "time": datetime.now(UTC), "test": "dictation",
        "scale_low": 0, "scale_high": 10, "question": "", "language": "ko", "sentence": "s1",
        "reference": SENTENCES[0], "heard": SENTENCES[0], "score": 7, "errors": 0, "length": 8, "raw_errors": 0,
        "raw_length": 8, "scorer": "test", "seconds": 9.5, "sitting": 1, "position": 1,
    }  # fmt: skip
    fields = {**defaults, **fields}
    about = {"seconds": clip_seconds, "plays": plays, "score": fields["score"], "anchor": anchor}
    return Response(clips=[Played(system=system, clip_sha256=clip_sha256, **about)], **fields)
