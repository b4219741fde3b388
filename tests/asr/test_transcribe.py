import json

import pytest

from kolisten.environment import SHIPPED_STUDY
from kolisten.evaluation.asr.transcripts.running import transcribe_study
from kolisten.evaluation.asr.transcripts.stored import load_transcripts
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.problems import InputError
from tests.asr.constructed import NUMERIC, Honest, tone_study
from tests.helpers import ROOT


@pytest.fixture
def study(tmp_path):
    return tone_study(tmp_path / "study", NUMERIC[:4])


class Interrupted(Honest):
    def hear(self, audio):
        if len(self.heard) == 2:
            raise KeyboardInterrupt
        return super().hear(audio)


def test_a_row_names_the_recogniser_its_settings_and_the_clip(study):
    assert transcribe_study(study, Honest(), "tones") == 4
    row = json.loads((study.folder / "transcripts/tones.jsonl").read_text(encoding="utf-8").splitlines()[0])
    assert (row["format"], row["recogniser"], row["settings"]) == (1, "tones", {"engine": "tones"})
    assert (row["text"], row["clip_sha256"]) == (NUMERIC[0], study.clips[0].sha256)
    assert row["words"][1] == {"text": "십오", "start": 0.5, "end": 0.8}


def test_a_killed_run_goes_on_where_it_stopped(study):
    with pytest.raises(KeyboardInterrupt):
        transcribe_study(study, Interrupted(), "tones")
    with (study.folder / "transcripts/tones.jsonl").open("ab") as file:
        file.write('{"format":1,"text":"내'.encode()[:-1])
    recogniser = Honest()
    transcribe_study(study, recogniser, "tones")
    assert recogniser.heard == [clip.path for clip in study.clips[2:]]
    assert [row.text for row in load_transcripts(study)["tones"].current.values()] == NUMERIC[:4]
    assert transcribe_study(study, recogniser, "tones") == 0


def test_a_changed_clip_is_noticed_and_heard_again(study):
    transcribe_study(study, Honest(), "tones")
    study.clips[0].path.write_bytes(study.clips[1].path.read_bytes())
    changed = load_study(study.folder)
    assert load_transcripts(changed)["tones"].stale == (changed.clips[0],)
    assert transcribe_study(changed, Honest(), "tones") == 1
    assert load_transcripts(changed)["tones"].current[changed.clips[0]].text == NUMERIC[1]


def test_other_settings_never_share_a_name(study):
    transcribe_study(study, Honest(), "tones")
    other = Honest()
    other.settings = {"engine": "tones", "beam_size": 1}
    with pytest.raises(InputError, match=r"other settings \(beam_size\)"):
        transcribe_study(study, other, "tones")
    assert transcribe_study(study, other, "tones", redo=True) == 4


def test_a_damaged_store_is_named(study):
    (study.folder / "transcripts").mkdir()
    (study.folder / "transcripts/tones.jsonl").write_text('{"format": 2}\n')
    with pytest.raises(InputError, match=r"tones\.jsonl, line 1, format"):
        load_transcripts(study)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--import", "a.csv", "--model", "small"], "not both"),
        (["--metric", "UTMOS"], "--import"),
        (["--import", "absent.csv"], "absent.csv: there is no such file"),
        (["--import", "a.csv", "--name", "../up"], "cannot name a recogniser"),
    ],
)
def test_bad_options_are_explained(kolisten, study, tmp_path, arguments, message):
    (tmp_path / "a.csv").write_text("id,text\ns1,네\n", encoding="utf-8")
    code, _, said = kolisten("transcribe", study.folder, *arguments)
    assert code == 2
    assert message in said
    assert not (study.folder / "transcripts").exists()


@pytest.mark.parametrize("recogniser", ["whisper-large-v3-turbo", "whisper-small"])
def test_the_shipped_transcripts_are_of_the_shipped_clips(recogniser):
    stored = load_transcripts(load_study(SHIPPED_STUDY))[recogniser]
    assert (len(stored.current), stored.stale, stored.missing) == (200, (), ())
    for row in stored.current.values():
        assert row.words
        assert not any("/" in str(value) for value in row.settings.values())


def test_the_docs_give_the_rates_of_the_shipped_transcripts(kolisten, tmp_path):
    assert kolisten("report")[0] == 0
    groups = json.loads((tmp_path / "report/report.json").read_text(encoding="utf-8"))["asr_details"]["groups"]
    docs = (ROOT / "docs/reference/measurements.md").read_text(encoding="utf-8")
    shown = [row for row in groups if row["recogniser"] == "whisper-large-v3-turbo" and row["group"] != "other"]
    assert len(shown) == 4
    for row in shown:
        rates = f"{row['cer_raw']:.1%} | {row['cer']:.1%}"
        assert f"| {row['system']} | {row['group']} | {row['clips']} | {rates}" in docs


def test_a_study_on_the_hub_is_not_transcribed_into_a_copy_that_would_be_lost(kolisten):
    done = kolisten("transcribe", "hf://owner/study", "--import", "mine.csv")
    assert (done.code, "Transcribe the study's own folder" in done.err) == (2, True)
