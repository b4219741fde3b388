"""Speech recognition with faster-whisper."""

import shlex
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from kolisten.evaluation.engines.recogniser import RecogniserSettings, Word, name_from
from kolisten.evaluation.files.text import nfc
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.language import Language
from kolisten.evaluation.sound.decoding import resampled
from kolisten.evaluation.sound.measuring import require_sound

DEFAULT_MODEL = "large-v3-turbo"

_PACKAGE = "faster-whisper"
_RATE = 16_000
_DEVICES = ("auto", "cpu", "cuda")
# The temperature is fixed because the library's fallback samples at random, so two runs would disagree.
_DECODING: RecogniserSettings = {"beam_size": 5, "temperature": 0.0, "word_timestamps": True}


class Whisper:
    def __init__(self, model: str, device: str, language: Language) -> None:
        """`model` is a size such as "small", a Hub repository in CTranslate2 format, or a folder."""
        folder = Path(model).expanduser()
        self._is_folder = folder.is_dir()
        self._source = str(folder) if self._is_folder else model
        self._device, self._language = device, language
        self._decoding: RecogniserSettings = {"language": language.whisper_code, **_DECODING}
        # Transcripts get published, so they keep a folder's name and not its path.
        self._label = folder.resolve().name if self._is_folder else model

    @property
    def name(self) -> str:
        """The recogniser's name, unless the user gives another."""
        name = name_from(Path(self._label).name.removeprefix("faster-").removesuffix("-ct2"))
        return name if "whisper" in name.lower() else f"whisper-{name}"

    @cached_property
    def settings(self) -> RecogniserSettings:
        try:
            version = metadata.version(_PACKAGE)
        except metadata.PackageNotFoundError:
            raise InputError(
                f"Transcribing needs {_PACKAGE}. Install it beside kolisten: pip install {_PACKAGE}"
            ) from None
        source = "model_folder" if self._is_folder else "model"
        return {"engine": f"{_PACKAGE} {version}", source: self._label, **self._decoding}

    def made(self, settings: RecogniserSettings) -> bool:
        """Whether transcripts with these settings came from this model."""
        return self._label in (settings.get("model"), settings.get("model_folder"))

    def load(self) -> None:
        from faster_whisper import WhisperModel

        if self._device not in _DEVICES:
            raise InputError(f"`device={self._device!r}`: give one of {', '.join(_DEVICES)}.")
        try:
            self._model: Any = WhisperModel(self._source, device=self._device, compute_type="auto")
        except Exception as error:  # the Hub client, CTranslate2 and the tokenizer each raise their own kinds
            raise InputError(self._why_unloadable(str(error))) from None
        if self._language.whisper_code not in (known := self._model.supported_languages):
            advice = "Import another recogniser's transcripts instead" if known[1:] else "Give a multilingual one"
            raise InputError(f"The model {self._source} does not know {self._language.name.en}. {advice}.")

    def _why_unloadable(self, error: str) -> str:
        # CTranslate2 looks for this one file, and a model in Transformers' format has its weights in another.
        if "Unable to open file 'model.bin'" in error:
            folder = f"{self.name}-ct2"
            return (
                f"The model {self._source} is not in CTranslate2 format. If it is in Transformers' format, install "
                "torch and transformers, and convert it once:\n"
                f"  ct2-transformers-converter --model {shlex.quote(self._source)} --output_dir {shlex.quote(folder)} "
                "--copy_files tokenizer.json preprocessor_config.json --quantization int8\n"
                f"Then give `model={folder!r}`."
            )
        cause = error.strip().partition("\n")[0].rstrip(".")
        return (
            f"The model {self._source} cannot be loaded: {cause}. "
            "Give a size such as small, or a Hub repository or folder in CTranslate2 format."
        )

    def hear(self, audio: Path) -> tuple[str, tuple[Word, ...]]:
        # The library's own decoder fails with PyAV 19, and would not mix channels as the listeners' page does.
        sound = require_sound(audio)
        samples = resampled(sound.samples, sound.rate, _RATE).astype("float32")
        try:
            segments = list(self._model.transcribe(samples, **self._decoding)[0])
        except (ValueError, RuntimeError) as error:  # a GPU's missing library or memory
            raise InputError(
                f"{audio} cannot be transcribed: {error}. Try `device='cpu'`. The transcripts made so far are kept."
            ) from None
        words = tuple(
            Word(text=_tidy(word.word), start=round(word.start, 2), end=round(word.end, 2))
            for segment in segments
            for word in segment.words
        )
        return _tidy("".join(segment.text for segment in segments)), words


def _tidy(text: str) -> str:
    return nfc(text).strip()
