"""The real recogniser, on real clips. The model is the smallest that can follow this voice."""

import json
import os
import shutil

import pytest

from kolisten import score
from kolisten.environment import SHIPPED_STUDY
from kolisten.evaluation.asr.transcripts.stored import load_transcripts
from kolisten.evaluation.building.loading import load_study


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    for package in ("faster_whisper", "torch", "transformers"):
        pytest.importorskip(package)
    from ctranslate2.converters import TransformersConverter

    folder = tmp_path_factory.mktemp("models") / "whisper-base"
    converter = TransformersConverter("openai/whisper-base", copy_files=["tokenizer.json", "preprocessor_config.json"])
    try:
        converter.convert(str(folder), quantization="int8")
    except OSError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"openai/whisper-base cannot be fetched: {error}")
    return folder


@pytest.fixture
def study(tmp_path):
    manifest = json.loads((SHIPPED_STUDY / "manifest.json").read_text(encoding="utf-8"))
    clips = [c for c in manifest["clips"] if c["system"] == "mbrola-hn1" and c["sentence"] in ("051", "052")]
    (tmp_path / "study/clips/mbrola-hn1").mkdir(parents=True)
    for clip in clips:
        shutil.copy(SHIPPED_STUDY / clip["file"], tmp_path / "study" / clip["file"])
    (tmp_path / "study/manifest.json").write_text(json.dumps(clips))
    return load_study(tmp_path / "study")


@pytest.mark.slow
def test_whisper_hears_the_clips_and_not_a_silenced_number(kolisten, model, study, tmp_path):
    code, said, _ = kolisten("transcribe", study.folder, "--model", model, "--device", "cpu", "--name", "mine")
    assert (code, "mine: 2 transcribed" in said) == (0, True)
    heard = load_transcripts(study)["mine"].current
    scores = [score(clip.text, row.text) for clip, row in heard.items()]
    assert sum(one.errors for one in scores) / sum(one.length for one in scores) < 0.3
    for clip, row in heard.items():
        assert 0 <= row.words[0].start < row.words[-1].end <= clip.seconds + 0.1
    assert str(model.parent) not in (study.folder / "transcripts/mine.jsonl").read_text(encoding="utf-8")
    assert "0 transcribed" in kolisten("transcribe", study.folder, "--model", model, "--name", "mine")[1]

    assert kolisten("probe", study.folder, "--model", model, "--device", "cpu")[0] == 0
    [rate] = json.loads((tmp_path / "probe/probe.json").read_text(encoding="utf-8"))["silenced"]["rates"]
    assert (rate["recogniser"], rate["count"], rate["intact"]) == ("mine", 0, 1)


def test_a_folder_that_is_no_model_is_explained(kolisten, study):
    pytest.importorskip("faster_whisper")
    code, _, said = kolisten("transcribe", study.folder, "--model", study.folder)
    assert (code, "is not in CTranslate2 format" in said) == (2, True)
    assert load_transcripts(study) == {}


@pytest.mark.usefixtures("model")
def test_a_model_in_transformers_format_gets_the_command_that_converts_it(kolisten, study):
    code, _, said = kolisten("transcribe", study.folder, "--model", "openai/whisper-base")
    assert code == 2
    assert "ct2-transformers-converter --model openai/whisper-base --output_dir whisper-base-ct2 --copy_files" in said
    assert "Then give --model whisper-base-ct2." in said
