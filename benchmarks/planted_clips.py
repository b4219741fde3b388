"""Speaks model-written sentences with three Piper voices, as written and with one word respelled.

pip install piper-tts && python -m benchmarks.planted_clips FOLDER
"""

import csv
import sys
import wave
from pathlib import Path

from huggingface_hub import hf_hub_download
from piper import PiperVoice

SENTENCES = Path(__file__).with_name("data") / "planted_faults.csv"
VOICES = {"ljspeech": "en_US-ljspeech-medium", "john": "en_US-john-medium", "cori": "en_GB-cori-high"}


def load(voice):
    locale, name, quality = voice.split("-")
    model = f"en/{locale}/{name}/{quality}/{voice}.onnx"
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", file) for file in (model, f"{model}.json")))


def speak(voice, text, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        voice.synthesize_wav(text, file)


def main(folder):
    rows = list(csv.DictReader(SENTENCES.read_text(encoding="utf-8").splitlines()))
    for system, name in VOICES.items():
        voice = load(name)
        for row in rows:
            speak(voice, row["text"], folder / system / f"{row['id']}.wav")
            faulty = row["text"].replace(row["word"], row["respelled"])
            speak(voice, faulty, folder / f"{system}-faulty" / f"{row['id']}.wav")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
