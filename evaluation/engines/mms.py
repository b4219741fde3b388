"""MMS-TTS, or any other VitsModel of transformers."""

from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import soundfile

from evaluation.engines.voice import EngineError, Voice, require_modules


class Mms(Voice):
    engine = "mms"

    def __init__(self, model: str, seed: int) -> None:
        self.model = model or "facebook/mms-tts-kor"
        self.seed = seed

    def version(self) -> str:
        require_modules(["torch", "transformers", "uroman"], "Install kolisten with its [mms] extra.")
        revision = getattr(self._loaded[1].config, "_commit_hash", None)
        return f"transformers {version('transformers')}" + (f", revision {revision}" if revision else "")

    def given(self, text: str, spoken: str) -> str:
        # The tokenizer drops digits without a word.
        if any(letter.isdigit() for letter in spoken):
            raise EngineError("it cannot read this number. Write it in Hangul.")
        return spoken

    def speak(self, given: str, out: Path) -> None:
        import torch

        tokenizer, model = self._loaded
        # The tokenizer would romanise too, but it loads uroman's tables afresh for every sentence.
        text = self._romaniser.romanize_string(given) if tokenizer.is_uroman else given
        inputs = tokenizer(text, return_tensors="pt")
        if inputs["input_ids"].shape[1] <= 1:
            raise EngineError(f"{self.model} knows none of these letters. Use a model for this language.")
        torch.manual_seed(self.seed)
        with torch.inference_mode():
            waveform = model(**inputs).waveform[0]
        soundfile.write(out, waveform.float().numpy(), model.config.sampling_rate, subtype="FLOAT")

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import VitsModel, VitsTokenizer

        try:
            model = VitsModel.from_pretrained(self.model)
            return VitsTokenizer.from_pretrained(self.model), model.eval()
        except (OSError, ValueError) as error:
            raise EngineError(f"{self.model} could not be loaded. {error}") from None

    @cached_property
    def _romaniser(self) -> Any:
        from uroman import Uroman

        return Uroman()
