"""Qwen3-TTS through faster-qwen3-tts, which needs a CUDA device."""

from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from kolisten.evaluation.engines.voice import EngineError, Voice, require_modules, write_wav
from kolisten.evaluation.scoring.language import Language


class Qwen3(Voice):
    engine = "qwen3"
    follows_language = True

    def __init__(self, model_and_speaker: str, seed: int) -> None:
        model, _, speaker = model_and_speaker.partition("@")
        self._weights = model or "Qwen/Qwen3-TTS-12Hz-1.7B-CustomVoice"
        self._speaker = speaker or "Sohee"
        self.model = f"{self._weights}@{self._speaker}"
        self.seed = seed
        self._language = "Korean"

    def use_language(self, language: Language) -> None:
        self._language = language.name.en

    def version(self) -> str:
        require_modules(["faster_qwen3_tts"], "Install kolisten with its [qwen3] extra.")
        return f"faster-qwen3-tts {version('faster-qwen3-tts')}"

    def speak(self, given: str, out: Path) -> None:
        import torch

        try:
            model = self._loaded
            torch.manual_seed(self.seed)
            waveforms, rate = model.generate_custom_voice(text=given, language=self._language, speaker=self._speaker)
        except (OSError, ValueError, RuntimeError) as error:
            raise EngineError(f"{self.model} could not speak. {error}") from None
        write_wav(out, waveforms[0], rate)

    @cached_property
    def _loaded(self) -> Any:
        from faster_qwen3_tts import FasterQwen3TTS

        return FasterQwen3TTS.from_pretrained(self._weights)
