"""Studies, recognisers and listeners whose behaviour is known."""

import json

import numpy as np
import pandas as pd
import soundfile

from kolisten.evaluation.asr.transcripts.matching import store_transcripts
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.engines.recogniser import Word
from tests.helpers import write_study

NUMERALS = ["십오", "이십", "삼십", "사십", "오십", "육십", "칠십", "팔십", "구십", "십이", "십칠", "십팔"]
NUMBERS = [15, 20, 30, 40, 50, 60, 70, 80, 90, 12, 17, 18]
PLACES = ["내과", "외과", "안과", "치과", "약국", "본관", "별관", "매점", "로비", "식당", "병동", "창구"]
# Ten syllables each, so that a rate is a count of errors over ten.
NUMERIC = [f"{place}에서 {numeral} 분 쉬세요" for place, numeral in zip(PLACES, NUMERALS, strict=True)]
PLAIN = [f"{place}에서 기다려 주세요" for place in PLACES]

RATE, WORD_SECONDS, PAUSE_SECONDS = 16000, 0.3, 0.2
VOCABULARY = sorted({word for text in NUMERIC + PLAIN for word in text.split()})


def study_of(folder, sentences, **options):
    return load_study(write_study(folder, sentences, **options))


def recognise(study, name, writes):
    store_transcripts(study, name, {clip: writes(clip) for clip in study.clips})


def listen(study, hears, listeners=3, score=lambda clip: 5):
    """Every listener types every clip. `hears` takes the clip and the listener's number."""
    return pd.DataFrame(
        {
            "listener": f"L{listener}", "study": study.id, "system": clip.system, "sentence": clip.sentence,
            "clip_sha256": clip.sha256, "reference": clip.text, "heard": hears(clip, listener), "score": score(clip),
        }
        for clip in study.clips
        for listener in range(listeners)
    )  # fmt: skip


def in_digits(text):
    for numeral, number in zip(NUMERALS, NUMBERS, strict=True):
        text = text.replace(f" {numeral} 분", f" {number}분")
    return text


def slip(text, count=1):
    """The text with its last syllables wrong."""
    return text[:-count] + "쾅" * count


def tone_study(folder, sentences):
    """A study whose audio really holds its words: each is a tone of its own pitch."""
    write_study(folder, sentences, systems=["alpha"])
    time = np.arange(round(WORD_SECONDS * RATE)) / RATE
    for clip in json.loads((folder / "manifest.json").read_text(encoding="utf-8"))["clips"]:
        tones = [0.2 * np.sin(2 * np.pi * (200 + 50 * VOCABULARY.index(word)) * time) for word in clip["text"].split()]
        pause = (0, round(PAUSE_SECONDS * RATE))
        soundfile.write(folder / clip["file"], np.concatenate([np.pad(tone, pause) for tone in tones]), RATE)
    return load_study(folder)


class Honest:
    """Writes the word of each tone that it finds."""

    def __init__(self):
        self.settings = {"engine": "tones"}
        self.heard = []

    def load(self):
        pass

    def hear(self, audio):
        self.heard.append(audio)
        words = []
        step = WORD_SECONDS + PAUSE_SECONDS
        for place, samples in enumerate(soundfile.read(audio)[0].reshape(-1, round(step * RATE))):
            if samples.any():
                pitch = np.abs(np.fft.rfft(samples)).argmax() / step
                text = VOCABULARY[round((pitch - 200) / 50)]
                words.append(Word(text=text, start=place * step, end=place * step + WORD_SECONDS))
        return " ".join(word.text for word in words), tuple(words)


class Cheat(Honest):
    """Knows some sentences by heart, and recites one when it hears how it starts."""

    def __init__(self, known):
        super().__init__()
        self.known = known

    def hear(self, audio):
        text, _ = super().hear(audio)
        return next((known for known in self.known if known.split()[0] == text.split()[0]), text), ()
