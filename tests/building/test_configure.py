import json

import pytest

from kolisten.evaluation.building.configure import configure_study
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.building.setting_checks import setting_warnings
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.manifest_file import read_manifest
from kolisten.evaluation.study.settings import Settings
from tests.helpers import SENTENCES, write_study

WITH_EXTRAS = [*SENTENCES, {"text": "연습입니다", "kind": "practice"}, {"text": "안녕하세요", "kind": "attention"}]


def test_every_setting_can_be_set_and_switched_off(kolisten, tmp_path):
    write_study(tmp_path, WITH_EXTRAS)
    (tmp_path / "ko.txt").write_text("동의합니다.\r\n\r\n[둘째] 문단", encoding="cp949", newline="")
    (tmp_path / "en.txt").write_text("I agree.")
    flags = """--reveal all --sitting 30 --max-plays 2 --target-votes 5 --scales clarity,naturalness --consent ko.txt
        --consent-en en.txt --question native --sound-check --practice 1 --attention-rate 0.2 --attention-max-cer 0.1
        --attention-failures 0 --crowd-parameter pid --completion-code C0DE --completion-url https://example.org/?cc=1
        --listeners 30 --stop-when best --margin cer=2% --invited --no-drop-hasty --recruitment Prolific --dictation
        --restricted --comments --leaderboard --counter 포=native --unit IU=아이유,단위 --letters PET=펫"""
    done = kolisten("configure", ".", *flags.split(), "--question", "age=나이 // Age | 20대 | 30대")

    assert done.code == 0, done.err
    assert "warning: A sitting should have 2 attention checks" in done.err
    settings = load_study(tmp_path).settings
    assert [name for name, value in settings if value == getattr(Settings(), name)] == [
        "test",
        "language",
        "scale",
        "ask",
        "labels",
        "same_questions",
        "show_text",
        "baseline",
        "condition",
    ]
    assert settings.consent.model_dump() == {"ko": "동의합니다.\n\n[둘째] 문단", "en": "I agree."}
    assert settings.attention.model_dump() == {"rate": 0.2, "max_cer": 0.1, "allowed_failures": 0}
    assert (settings.crowd.parameter, settings.crowd.completion_code) == ("pid", "C0DE")
    assert settings.readings.units == {"iu": ("아이유", "단위")}
    native, age = settings.questions
    assert (native.id, age.id, age.text.en, [choice.ko for choice in age.choices]) == (
        "native",
        "age",
        "Age",
        ["20대", "30대"],
    )

    before = (tmp_path / "manifest.json").stat().st_mtime_ns
    assert "max-plays     2" in kolisten("configure", ".").out
    assert (tmp_path / "manifest.json").stat().st_mtime_ns == before

    configure_study(tmp_path, {}, off=[name.replace("_", "-") for name in Settings.model_fields])
    assert load_study(tmp_path).settings == Settings()


def test_one_part_of_a_setting_changes_alone(tmp_path):
    write_study(tmp_path, WITH_EXTRAS, consent="동의", attention={"rate": 0.3})
    settings = configure_study(tmp_path, {"attention.max_cer": 0.2, "consent.en": "Agreed"})
    assert (settings.attention.rate, settings.attention.max_cer, settings.consent.ko) == (0.3, 0.2, "동의")


@pytest.mark.parametrize(
    ("changes", "off", "message"),
    [
        ({"sitting": 0}, [], "sitting"),
        ({"practice": 2}, [], "2 practice sentences and the study has 0"),
        ({"attention.rate": 0.1}, [], "attention checks and the study has none"),
        ({"crowd.completion_url": "javascript:alert(1)"}, [], "completion_url"),
        ({"questions": ["하나뿐 | 예"]}, [], "choices"),
        ({"readings.counters.포": "korean"}, [], "포"),
        ({"consent.en": "I agree."}, [], "Give the Korean with `consent`"),
        ({"scales": ["loudness"]}, [], "'naturalness' or 'clarity'"),
        ({"condition": {"noise_db": 0}}, [], "is in its clips"),
        ({"siting": 5}, [], "no such setting"),
        ({"test": ["mos", "smos"]}, [], "A study has one test"),
        ({}, ["colour"], "no such setting"),
    ],
)
def test_a_bad_setting_changes_nothing(tmp_path, changes, off, message):
    before = (write_study(tmp_path) / "manifest.json").read_bytes()
    with pytest.raises(InputError, match=message):
        configure_study(tmp_path, changes, off)
    assert (tmp_path / "manifest.json").read_bytes() == before


def test_settings_that_stop_a_study_can_be_put_right(tmp_path):
    configure_study(write_study(tmp_path, practice=3, siting=4), {}, off=["practice", "siting"])
    assert load_study(tmp_path).settings == Settings()


def test_a_bare_list_keeps_its_id_and_clips(tmp_path):
    manifest = write_study(tmp_path) / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text("utf-8"))["clips"]))
    before = load_study(tmp_path)
    configure_study(tmp_path, {"sitting": 4})
    after = load_study(tmp_path)
    assert (after.id, after.clips, after.settings.sitting) == (before.id, before.clips, 4)


def test_a_setting_written_in_another_spelling_is_replaced(tmp_path):
    write_study(tmp_path, **{"Max-Plays": 3, "readings": {"units": {"IU": "단위"}}})
    settings = configure_study(tmp_path, {"max_plays": 2, "readings.units.iu": ["아이유"]})
    assert (settings.max_plays, settings.readings.units) == (2, {"iu": ("아이유",)})


@pytest.mark.parametrize(
    ("settings", "warnings"),
    [
        ({}, ["practice sentences will not", "attention sentences will not"]),
        ({"practice": 1, "attention": {"allowed_failures": 0}}, []),
        ({"practice": 1, "attention": {"allowed_failures": 1}}, ["cannot exclude anyone"]),
        ({"practice": 1, "sitting": 6, "attention": {"rate": 0.5, "allowed_failures": 0}}, ["should have 3"]),
    ],
)
def test_settings_that_cannot_do_their_job_are_warned_of(tmp_path, settings, warnings):
    found = setting_warnings(read_manifest(write_study(tmp_path, WITH_EXTRAS, **settings)))
    assert all(part in warning for part, warning in zip(warnings, found, strict=True))


def test_a_test_s_own_question_and_labels_do_not_pass_to_the_next_test(kolisten, tmp_path):
    write_study(tmp_path)
    own = ["--scale", "-1-1", "--ask", "친절한가요? // Is it kind?", "--labels", "아니요 // No | 보통 | 네 // Yes"]
    assert kolisten("configure", ".", "--test", "MOS", *own, "--margin", "score=0.3").code == 0
    [scale] = load_study(tmp_path).settings.scales_asked
    assert (str(scale), scale.question.en) == ("-1 to 1", "Is it kind?")
    assert [label.read_in("en") for label in scale.labels] == ["No", "보통", "Yes"]

    done = kolisten("configure", ".", "--test", "A/B", "--baseline", "alpha")
    assert "back at their defaults: scale, ask, labels, margins" in done.err
    assert load_study(tmp_path).settings == Settings(test="ab", baseline="alpha")
