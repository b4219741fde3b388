"""The neural adapters, without their real weights."""

import json
import shutil
import string
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from kolisten.evaluation.building.build import build_study
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.engines.mms import Mms
from kolisten.evaluation.engines.qwen3 import Qwen3
from kolisten.evaluation.engines.voice import EngineError
from kolisten.evaluation.scoring.languages import language_for

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tiny_vits(tmp_path_factory):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    pytest.importorskip("uroman")
    folder = tmp_path_factory.mktemp("vits")
    letters = "_ " + string.ascii_lowercase
    (folder / "vocab.json").write_text(json.dumps({letter: number for number, letter in enumerate(letters)}))
    tokenizer = transformers.VitsTokenizer(folder / "vocab.json", pad_token="_", phonemize=False, is_uroman=True)
    tokenizer.save_pretrained(folder)
    config = transformers.VitsConfig(
        vocab_size=len(letters), hidden_size=16, num_hidden_layers=1, ffn_dim=16, flow_size=8, spectrogram_bins=8,
        upsample_initial_channel=32, prior_encoder_num_flows=1, posterior_encoder_num_wavenet_layers=1,
    )  # fmt: skip
    torch.manual_seed(0)
    transformers.VitsModel(config).save_pretrained(folder)
    return Mms(str(folder), seed=3)


def test_a_vits_model_is_given_spoken_hangul_and_is_recorded(tmp_path, tiny_vits):
    (tmp_path / "list.txt").write_text("30분 쉬세요\n약\n", encoding="utf-8")
    build_study(tmp_path / "list.txt", {"tiny": tiny_vits}, tmp_path / "study")

    study = load_study(tmp_path / "study")
    system = study.systems["tiny"]
    assert (system.engine, system.model, system.seed) == ("mms", tiny_vits.model, 3)
    assert system.version.startswith("transformers ")
    assert json.loads(study.manifest_text)["clips"][0]["given"].replace(" ", "") == "삼십분쉬세요"
    assert study.clips[0].seconds > study.clips[1].seconds  # Hangul reached the model


def test_a_model_from_the_hub_is_recorded_with_its_revision(tmp_path, monkeypatch, tiny_vits):
    commit, cached = "c0ffee" + "0" * 34, tmp_path / "models--owner--tiny"
    shutil.copytree(tiny_vits.model, cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert Mms("owner/tiny", 0).version().endswith(f", revision {commit}")
    assert "revision" not in tiny_vits.version()


def test_a_seed_repeats_the_audio(tmp_path, tiny_vits):
    for name in ("a.wav", "b.wav"):
        tiny_vits.speak("어서 오세요", tmp_path / name)
    assert np.array_equal(soundfile.read(tmp_path / "a.wav")[0], soundfile.read(tmp_path / "b.wav")[0])


def test_a_model_that_does_not_load_or_knows_no_letter_says_so(tmp_path, tiny_vits):
    with pytest.raises(EngineError, match="could not be loaded"):
        Mms(str(tmp_path), 0).version()
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(EngineError, match="is a bert model"):
        Mms(str(tmp_path), 0).version()
    with pytest.raises(EngineError, match="knows none of these letters"):
        tiny_vits.speak("?!", tmp_path / "a.wav")


def test_qwen3_calls_its_library_as_documented(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    calls = []

    def from_pretrained(name):
        def generate_custom_voice(text, speaker, language):
            calls.append((name, text, speaker, language))
            return [np.full(240, 0.5, "float32")], 24000

        return SimpleNamespace(generate_custom_voice=generate_custom_voice)

    library = SimpleNamespace(FasterQwen3TTS=SimpleNamespace(from_pretrained=from_pretrained))
    monkeypatch.setitem(sys.modules, "faster_qwen3_tts", library)
    Qwen3("@Ryan", 0).speak("3시", tmp_path / "a.wav")
    english = Qwen3("small", 0)
    english.use_language(language_for("en"))
    english.speak("Three", tmp_path / "b.wav")
    assert calls == [
        ("Qwen/Qwen3-TTS-12Hz-1.7B-CustomVoice", "3시", "Ryan", "Korean"),
        ("small", "Three", "Sohee", "English"),
    ]
    assert soundfile.info(tmp_path / "a.wav").duration == 0.01
