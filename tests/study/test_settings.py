"""Settings that do not fit together or with the clips are refused, also in a manifest that was typed by hand."""

import json

import pytest

from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.building.setting_checks import setting_warnings
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.manifest_file import read_manifest
from kolisten.evaluation.study.settings import Settings
from tests.helpers import write_study


def check(expected=None):
    return {"text": "확인", "kind": "attention", "expected": expected}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"test": "abx"}, "'mushra'"),
        ({"test": "cmos", "scale": "1-5"}, "always -3 to 3"),
        ({"test": "mos", "scale": "0-100"}, "from 2 to 11 points"),
        ({"test": "mos", "scale": [5, 1]}, "from 2 to 11 points"),
        ({"test": "mos", "scale": "0.5-5"}, "scale"),
        ({"test": "mos", "labels": ["a", "b", "c"]}, "takes 5 labels"),
        ({"test": "ab", "labels": ["a", "b"]}, "takes three labels"),
        ({"test": "ab", "dictation": True}, "cannot have dictation"),
        ({"test": "mos", "baseline": "alpha"}, "a baseline is for comparisons"),
        ({"test": "cmos", "baseline": "Alfa"}, "Choose from alpha, bravo"),
        ({"test": "cmos", "scales": ["clarity"]}, "for dictation and MOS"),
        ({"test": "mos", "scales": ["clarity"], "ask": "좋은가요?"}, "questions and labels of their own"),
        ({"scales": ["clarity", "Clarity"]}, '"clarity" is given twice'),
        ({"show_text": True}, "cannot show the sentence"),
        ({"test": "mushra", "max_plays": 2}, "plays cannot be limited"),
        ({"test": "smos"}, "needs a reference"),
        ({"test": "mos", "margins": {"cer": 0.02}}, "does not measure"),
        ({"margins": {"cer": 2}}, "as 0.02"),
        ({"language": "en", "readings": {"counters": {"포": "native"}}}, "only to Korean"),
        ({"language": "kr"}, "code of a country"),
    ],
)
def test_settings_that_cannot_work(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        load_study(write_study(tmp_path, ["약"], **settings))


@pytest.mark.parametrize(
    ("more", "systems", "settings", "message"),
    [
        ([], ["a"], {"test": "ab"}, "needs two systems"),
        ([], ["a"], {"stop_when": "best"}, "has only one"),
        ([], ["a", "ruined"], {"test": "cmos"}, 'keeps the name "ruined"'),
        ([check()], "ab", {"test": "mos", "attention": {}}, "which score to choose"),
        ([check(7)], "ab", {"test": "mos", "attention": {}}, "not a score from 1 to 5"),
        ([check("two")], "ab", {"test": "mos", "attention": {}}, "not a score from 1 to 5"),
        ([check()], "ab", {"test": "cmos", "attention": {}}, r"Run `configure\(STUDY, test='cmos'\)`"),
    ],
)
def test_settings_that_the_clips_cannot_serve(tmp_path, more, systems, settings, message):
    with pytest.raises(InputError, match=message):
        load_study(write_study(tmp_path, ["약", *more], systems, **settings))


@pytest.mark.parametrize("typed", [-2, "-2", "−2", -2.0, " -2 "])
def test_an_expected_score_as_spreadsheets_write_it(tmp_path, typed):
    assert load_study(write_study(tmp_path, ["약", check(typed)], test="cmos", attention={})).clips[-1].expected == -2


def test_notes_in_an_older_manifest_may_have_the_names_of_newer_settings(tmp_path):
    manifest = write_study(tmp_path, [{"text": "약", "expected": "a hard one"}]) / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text("utf-8")) | {"language": "Korean"}))
    assert load_study(tmp_path).clips[0].expected is None
    assert ['"language" has no effect' in warning for warning in setting_warnings(read_manifest(tmp_path))] == [True]


@pytest.mark.parametrize(
    ("settings", "shown"), [({}, "all"), ({"test": "mos"}, "none"), ({"test": "mos", "dictation": True}, "answer")]
)
def test_only_the_dictation_test_may_name_a_system(settings, shown):
    assert Settings(reveal="all", **settings).revealed == shown
