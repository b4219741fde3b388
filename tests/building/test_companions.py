import json
import shutil
from pathlib import Path

import pytest

from kolisten.environment import SHIPPED_STUDY
from kolisten.evaluation.building.copies import demo_study
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.building.setting_checks import setting_warnings
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.sound.measuring import read_sound
from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.evaluation.study.manifest_file import read_manifest
from tests.helpers import SENTENCES, write_tone
from tests.sound.audio import power_between
from tests.study.studies import write_test_study

BOTH = "--system a=a --system b=b"


def roles():
    return {sentence: sorted(found) for sentence, found in load_study("study").companions.items()}


@pytest.mark.parametrize("test", ["smos", "mushra"])
def test_a_test_that_needs_references_says_so(kolisten, built, test):
    built(BOTH)
    done = kolisten("configure", "study", "--test", test)
    assert (done.code, "--reference FOLDER" in done.err, load_study("study").settings.test) == (2, True, "dictation")
    assert built("--reference ref").code == kolisten("configure", "study", "--test", test).code == 0


def test_mushra_gets_its_anchors_and_a_ruined_check(kolisten, built):
    built(f"{BOTH} --reference ref")
    assert kolisten("configure", "study", "--test", "mushra", "--attention-failures", 0).err == ""
    study = load_study("study")
    assert roles() == {**{s: ["anchor35", "anchor70", "reference"] for s in "12"}, "3": ["reference", "ruined"]}
    assert (list(study.systems), len(study.audio_files)) == (["a", "b"], 6 + 8)
    low, mid, full = (read_sound(study.companions["1"][role].path) for role in roles()["1"])
    assert power_between(low, 4000, 7000) < power_between(mid, 4000, 7000) - 40
    assert power_between(mid, 8000, 12000) < power_between(full, 8000, 12000) - 40
    assert [sound.loudness() for sound in (low, mid, full)] == pytest.approx([-23] * 3, abs=0.1)
    assert kolisten("check", "study").out.endswith("Errors: 0. Warnings: 0.\n")


def test_references_at_16_khz_get_no_7_khz_anchor(kolisten, built):
    built(BOTH)
    built("--reference ref", rate=16000)
    assert "no 7 kHz anchor" in kolisten("configure", "study", "--test", "mushra").err
    assert roles()["1"] == ["anchor35", "reference"]


def test_a_deleted_reference_is_made_again_with_its_anchors(kolisten, built):
    built(f"{BOTH} --reference ref")
    kolisten("configure", "study", "--test", "mushra")
    before = load_study("study").companions
    Path("study/companions/reference/1.flac").unlink()
    assert "reference/1.flac is missing" in kolisten("check", "study").out
    assert built("--reference a").code == 0
    after = load_study("study").companions
    assert [role for role in before["1"] if before["1"][role] == after["1"][role]] == []
    assert before["2"] == after["2"]
    assert "The reference is also a system (a)" in kolisten("check", "study").out


def test_a_reference_does_not_outlive_its_text(kolisten, built):
    built("--system a=a --reference ref")
    Path("study/clips/a/1.flac").unlink()
    Path("table.csv").write_text("id,text\n1,다른 문장\n2,물을 드세요\n", "utf-8")
    built("--system a=a")
    assert sorted(roles()) == ["2", "3"]


def test_a_changed_companion_is_an_error(kolisten, built):
    built("--system a=a --reference ref")
    shutil.copy("study/companions/reference/2.flac", "study/companions/reference/1.flac")
    done = kolisten("check", "study")
    assert (done.code, "reference/1.flac has changed" in done.out) == (1, True)


def test_mushra_s_limits_are_warned_of(kolisten, tmp_path):
    write_test_study(tmp_path, "mushra", SENTENCES[:1], systems="abcdefghij")
    assert ["has 13 signals" in warning for warning in setting_warnings(read_manifest(tmp_path))] == [True]
    write_tone(tmp_path / "clips" / "a-1.flac", seconds=13)
    assert "clips of up to 12 s" in kolisten("check", tmp_path).out


@pytest.mark.parametrize(
    ("companion", "message"),
    [
        ({"role": "hidden", "sentence": "s1", "file": "x.flac"}, "companion 6, role"),
        ({"role": "ruined", "sentence": "s9", "file": "x.flac"}, "no clip has the sentence s9"),
        ({"role": "reference", "sentence": "s1", "file": "x.flac"}, "two of reference"),
        ({"role": "ruined", "sentence": "s1", "file": "../x.flac"}, "outside the study's folder"),
    ],
)
def test_companions_typed_by_hand(tmp_path, companion, message):
    manifest = write_test_study(tmp_path, "smos") / "manifest.json"
    document = json.loads(manifest.read_text("utf-8"))
    manifest.write_text(json.dumps(document | {"companions": [*document["companions"], companion]}))
    with pytest.raises(InputError, match=message):
        load_study(tmp_path)


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.slow
def test_every_test_can_be_tried_on_the_shipped_clips_under_an_id_of_its_own(tmp_path, test):
    study = load_study(demo_study(SHIPPED_STUDY, test, tmp_path))
    assert (study.id, study.settings.test) == (f"clinic-front-desk-demo-{test}", test)
    assert load_study(demo_study(SHIPPED_STUDY, test.upper(), tmp_path)) == study
