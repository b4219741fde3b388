"""MMS-TTS, or any other VitsModel of transformers."""

import os
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from kolisten.evaluation.engines.voice import EngineError, Voice, require_modules, write_wav
from kolisten.evaluation.scoring.language import Language


class Mms(Voice):
    engine = "mms"

    def __init__(self, model: str, seed: int) -> None:
        self.model = model or "facebook/mms-tts-kor"
        self.seed = seed
        self.follows_language = not model

    def use_language(self, language: Language) -> None:
        if self.follows_language:
            self.model = f"facebook/mms-tts-{language.three_letter_code}"

    def version(self) -> str:
        require_modules(["torch", "transformers", "uroman"], "Install kolisten with its [mms] extra.")
        from transformers.utils import cached_file

        # The Hub's cache keeps a model's files in snapshots/<commit>/. A model in another folder has no revision.
        folder = Path(cached_file(self._loaded[1].name_or_path, "config.json", local_files_only=True)).parent
        revision = f", revision {folder.name}" if folder.parent.name == "snapshots" else ""
        return f"transformers {version('transformers')}{revision}"

    def given(self, text: str, spoken: str) -> str:
        # The tokenizer drops digits without a word.
        if any(letter.isdigit() for letter in spoken):
            raise EngineError("it cannot read this number. Write it in words.")
        return spoken

    def speak(self, given: str, out: Path) -> None:
        import torch

        tokenizer, model = self._loaded
        # The tokenizer would romanise too, but it loads uroman's tables afresh for every sentence.
        text = self._romaniser.romanize_string(given) if tokenizer.is_uroman else given
        try:
            inputs = tokenizer(text, return_tensors="pt")
        except ImportError as error:  # some models need phonemizer
            raise EngineError(f"{self.model} needs another package. {error}") from None
        if inputs["input_ids"].shape[1] <= 1:
            raise EngineError(f"{self.model} knows none of these letters. Use a model for this language.")
        torch.manual_seed(self.seed)
        with torch.inference_mode():
            waveform = model(**inputs).waveform[0]
        write_wav(out, waveform.float().numpy(), model.config.sampling_rate)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoConfig, VitsModel, VitsTokenizer

        name = os.path.expanduser(self.model)  # noqa: PTH111 - a model's name is not always a path
        try:
            # VitsModel would accept another kind of model, and fill it with random weights.
            if (kind := AutoConfig.from_pretrained(name).model_type) != "vits":
                raise EngineError(f"{self.model} is a {kind} model, not a VitsModel. Run it with cmd:COMMAND.")
            return VitsTokenizer.from_pretrained(name), VitsModel.from_pretrained(name).eval()
        except (OSError, ValueError) as error:
            raise EngineError(f"{self.model} could not be loaded. {error}") from None

    @cached_property
    def _romaniser(self) -> Any:
        from uroman import Uroman

        return Uroman()
