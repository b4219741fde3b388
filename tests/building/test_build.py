import json
import shlex
import shutil
import subprocess
import sys
import unicodedata

import pytest
import soundfile

from kolisten.evaluation.building.build import build_study
from kolisten.evaluation.building.checks import check_study
from kolisten.evaluation.building.configure import configure_study
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.building.sources import parse_sources
from kolisten.evaluation.problems import InputError
from tests.helpers import clean_environment
from tests.sound.audio import babble, write_audio, write_recordings

TABLE = "id,text\n1,약을 드세요\n2,30분 쉬세요\n"


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def build(tmp_path):
    def run(*systems, table=TABLE, name="table.csv", **options):
        (tmp_path / name).write_text(table, encoding="utf-8")
        return build_study(
            tmp_path / name,
            parse_sources(dict(system.split("=", 1) for system in systems), 0),
            tmp_path / "study",
            **options,
        )

    write_recordings(tmp_path / "one", ["1.wav", "2.wav"])
    write_recordings(tmp_path / "two", ["001.flac", "002.WAV"], rate=24000, first_seed=5)
    return run


def clip_files(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*.flac")}


def test_a_cp949_sheet_and_mismatched_folders_become_a_clean_study(kolisten, tmp_path):
    (tmp_path / "문장.csv").write_text("접수 문장\n번호,문장\n첫 문장,약을 드세요\n둘,물을 드세요\n", encoding="cp949")
    write_recordings(tmp_path / "a", [unicodedata.normalize("NFD", "첫 문장.mp3"), "둘.ogg"], 44100, peak=0.9, before=1)
    write_recordings(tmp_path / "b", ["첫 문장.wav"], 8000, first_seed=3, peak=0.02)
    with soundfile.SoundFile(tmp_path / "b" / "둘.flac", "w", 16000, 1) as file:
        file.artist = "Secret Vendor"
        file.write(babble(9))
    (tmp_path / "b" / "._둘.flac").write_text("a Mac's notes")

    arguments = ["문장.csv", "--system", "새 목소리=a", "--system", "[/b]=b/", "--anchor", "[/b]", "--out", "study"]
    done = kolisten("build", *arguments)

    assert done.code == 0, done.err
    study = load_study(tmp_path / "study")
    assert {name: system.anchor for name, system in study.systems.items()} == {"새 목소리": False, "[/b]": True}
    assert study.settings.reveal == "none"
    infos = [soundfile.info(clip.path) for clip in study.clips]
    assert [(info.format, info.samplerate, info.channels) for info in infos] == [("FLAC", 44100, 1)] * 4
    assert not any(b"Secret" in clip.path.read_bytes() for clip in study.clips)
    assert check_study(study.folder).lines() == []


def test_adding_a_system_keeps_clips_id_settings_and_notes(tmp_path, build):
    build("one=one", title="처음")
    configure_study(tmp_path / "study", {"sitting": 5})
    manifest = tmp_path / "study" / "manifest.json"
    manifest.write_text(manifest.read_text("utf-8").replace('"file"', '"memo": "mine", "file"'), "utf-8")
    before, files = load_study(manifest), clip_files(tmp_path / "study")

    built = build("two=two", table="id,text,variants\n1,약을 드세요,약 드세요\n2,30분 쉬세요,\n")

    after = load_study(manifest)
    assert (built.made, built.kept) == (2, 2)
    assert files.items() < clip_files(tmp_path / "study").items()
    assert (after.id, after.title, after.settings.sitting) == (before.id, "처음", 5)
    assert [clip.variants for clip in after.clips] == [("약 드세요",), ()] * 2
    assert {soundfile.info(clip.path).samplerate for clip in after.clips} == {16000}
    assert "brought down to the study's 16000 Hz" in built.notes[0]
    assert manifest.read_text("utf-8").count('"memo"') == 2


def test_a_table_with_fewer_columns_does_not_publish_held_out_sentences(tmp_path, build):
    build("one=one", table="id,text,비공개\n1,약을 드세요,예\n2,30분 쉬세요,\n")
    build("two=two")
    assert [clip.held_out for clip in load_study(tmp_path / "study").clips] == [True, False] * 2


def test_a_line_added_to_a_plain_list_does_not_renumber_the_rest(tmp_path, build):
    build("one=one", table="약을 드세요\n30분 쉬세요\n", name="list.txt")
    write_recordings(tmp_path / "one", ["1.wav", "2.wav", "3.wav"], first_seed=-1)
    assert build("one=one", table="새로 왔어요\n약을 드세요\n30분 쉬세요\n", name="list.txt").notes == []
    ids = {clip.text: clip.sentence for clip in load_study(tmp_path / "study").clips}
    assert (ids["약을 드세요"], ids["30분 쉬세요"], len(set(ids.values()))) == ("1", "2", 3)


def test_a_clip_is_replaced_only_once_it_is_deleted(tmp_path, build):
    build("one=one")
    files = clip_files(tmp_path / "study")
    write_audio(tmp_path / "one" / "1.wav", babble(20))
    with pytest.raises(InputError, match=r"have changed.*one/1.wav.*new name.*delete clips/one/1.flac"):
        build("one=one", "two=two")
    with pytest.raises(InputError, match='row 2: the clips of sentence 1 say "약을 드세요"'):
        build("one=one", table=TABLE.replace("약", "물"))
    assert clip_files(tmp_path / "study") == files

    (tmp_path / "study" / "clips" / "one" / "1.flac").unlink()
    assert build("one=one", table=TABLE.replace("약", "물")).made == 1
    shutil.rmtree(tmp_path / "study" / "clips" / "one")
    assert "Removed from the study" in build("two=two").notes[0]
    assert list(load_study(tmp_path / "study").systems) == ["two"]


def test_of_recordings_that_were_all_made_again_only_the_deleted_clip_is_replaced(tmp_path, build):
    build("one=one")
    write_recordings(tmp_path / "one", ["1.wav", "2.wav"], first_seed=20)
    (tmp_path / "study/clips/one/1.flac").unlink()
    built = build("one=one")
    assert (built.made, "they stay: clips/one/2.flac" in built.notes[0]) == (1, True)


def test_a_typo_is_corrected_only_when_the_organiser_says_so(tmp_path, build, talker):
    build("one=one", f"talker={talker} {{text}} {{out}}")
    files, fixed = clip_files(tmp_path / "study"), TABLE.replace("약을", "약은")
    with pytest.raises(InputError, match=r"build with `correct=\['1'\]`"):
        build(table=fixed)
    with pytest.raises(InputError, match=r"7.*: the study has no sentence"):
        build(table=fixed, to_correct=["1", "7"])

    built = build("two=two", table=fixed, to_correct=["01"])

    assert 'corrected from "약을 드세요" to "약은 드세요"' in built.notes[0]
    assert files.items() < clip_files(tmp_path / "study").items()
    clips = json.loads((tmp_path / "study" / "manifest.json").read_text("utf-8"))["clips"]
    assert [(clip["text"], clip.get("given")) for clip in clips if clip["sentence"] == "1"] == [
        ("약은 드세요", None),
        ("약은 드세요", "약을 드세요"),
        ("약은 드세요", None),
    ]


def test_a_new_study_drops_hasty_votes(tmp_path, build):
    build("one=one")
    assert load_study(tmp_path / "study").settings.drop_hasty


def test_every_fault_of_the_folders_is_listed_and_nothing_is_written(tmp_path, build):
    write_audio(tmp_path / "one" / "1.mp3", babble())
    write_audio(tmp_path / "one" / "2.wav", babble(peak=0))
    (tmp_path / "two" / "001.flac").write_text("not audio")
    (tmp_path / "two" / "002.WAV").unlink()
    write_recordings(tmp_path / "three", ["take-1.wav"])
    with pytest.raises(InputError) as error:
        build("one=one", "two=two", "three=three", anchors=["human"])
    parts = [
        "several files",
        "2.wav is silent",
        "cannot be decoded",
        "row 3: two has no 2.wav",
        "take-1.wav",
        "`anchors=",
    ]
    assert all(part in problem for part, problem in zip(parts, error.value.problems, strict=True))
    assert not (tmp_path / "study").exists()


def test_only_test_sentences_are_needed_of_every_system(tmp_path, build):
    write_recordings(tmp_path / "human", ["3.wav"], first_seed=9)
    table = "id,text,종류\n1,약을 드세요,\n2,30분 쉬세요,\n3,안녕하세요,주의\n"
    assert build("one=one", "human=human", table=table, anchors=["human"]).made == 3
    (tmp_path / "two" / "002.WAV").unlink()
    assert build("two=two", table=table, allow_missing=True).made == 1
    assert [line[:11] for line in check_study(tmp_path / "study").warnings if " lacks " in line] == ["two lacks 1"]


@pytest.fixture
def talker(tmp_path):
    """A program that logs what it is told, and fails on 30분 while the file `broken` exists."""
    for length in range(1, 12):
        write_audio(tmp_path / "takes" / f"{length}.wav", babble(length))
    script = tmp_path / "talker.py"
    script.write_text(
        "import pathlib, shutil, sys\n"
        "if '분' in sys.argv[1] and pathlib.Path('broken').exists(): sys.exit('out of memory')\n"
        "open('said', 'a', encoding='utf-8').write(sys.argv[1] + '\\n')\n"
        "shutil.copy(f'takes/{len(sys.argv[1])}.wav', sys.argv[2])\n",
        encoding="utf-8",
    )
    return f"cmd:{shlex.join([sys.executable, str(script)])}"


def test_an_interrupted_build_goes_on_where_it_stopped(tmp_path, build, talker):
    system = f"talker={talker} {{spoken}} {{out}} --key=hunter2"
    (tmp_path / "broken").touch()
    with pytest.raises(InputError, match=r"talker, sentence 2: .* out of memory"):
        build(system)
    (tmp_path / "broken").unlink()
    build(system)

    assert (tmp_path / "said").read_text("utf-8").replace(" ", "").split() == ["약을드세요", "삼십분쉬세요"]
    manifest = (tmp_path / "study" / "manifest.json").read_text("utf-8")
    assert [clip.get("given", "").replace(" ", "") for clip in json.loads(manifest)["clips"]] == ["", "삼십분쉬세요"]
    assert "hunter2" not in manifest
    assert sorted(path.name for path in (tmp_path / "study").iterdir()) == ["clips", "manifest.json"]
    with pytest.raises(InputError, match="already has a system of this name"):
        build("talker=one")


def test_ids_and_names_cannot_leave_the_study_or_collide(tmp_path, build, talker):
    build(f"../x={talker} {{text}} {{out}}", table="id,text\n../../up,가\na/b,나나\na:b,다다다\n")
    clips = load_study(tmp_path / "study").clips
    assert [clip.sentence for clip in clips] == ["../../up", "a/b", "a:b"]
    assert len({clip.path for clip in clips}) == 3
    assert {clip.path.parent.parent for clip in clips} == {tmp_path / "study" / "clips"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["wavs/"], "write a short name"),
        (["a=nowhere"], "neither a folder nor an engine"),
        (["a=mms", "a=espeak"], "two systems"),
        (["a=mbrola"], "an engine and a folder"),
    ],
)
def test_bad_sources(kolisten, tmp_path, options, message):
    (tmp_path / "mbrola").mkdir()
    done = kolisten("build", "table.csv", "--out", "study", *(f"--system={option}" for option in options))
    assert (done.code, message in done.err) == (2, True)


@pytest.mark.parametrize("ids", ["번호,1.0,2.0", "id,１,２", "파일명,1.wav,2.wav"])
def test_ids_as_spreadsheets_write_them_find_their_recordings(build, ids):
    built = build("two=two", table="{},문장,메모\n{},약,\n{},물,다시\n".format(*ids.split(",")))
    assert built.made == 2
    assert [note.split(": ", 1)[1] for note in built.notes] == ["these columns are not used: 메모."]


def test_a_build_whose_check_finds_an_error_exits_1(kolisten, tmp_path, build):
    (tmp_path / "table.csv").write_text(TABLE, encoding="utf-8")
    done = kolisten("build", "table.csv", "--system", "a=one", "--system", "b=one", "--out", "s")
    assert (done.code, done.err.count("is a duplicate")) == (1, 2)


@pytest.mark.parametrize("title", ["평가 문장 목록", "# 접수", "접수\n"])
def test_a_title_above_a_list_is_not_the_first_sentence(tmp_path, build, title):
    write_recordings(tmp_path / "one", [f"{number}.wav" for number in range(1, 7)])
    built = build("one=one", table=f"{title}\n약을 드세요.\n물을 드세요.\n어서 오세요.\n", name="list.txt")
    assert (load_study(tmp_path / "study").clips[0].text, built.made) == ("약을 드세요.", 3)
    assert "was taken for a title" in built.notes[0]


@pytest.mark.parametrize("recordings", [2, 6])
def test_a_first_line_that_may_be_a_title_is_asked_about(tmp_path, build, recordings):
    write_recordings(tmp_path / "one", [f"{number}.wav" for number in range(1, recordings + 1)])
    lines = "아래를 읽어 주세요.\n약을 드세요.\n물을 드세요.\n"
    with pytest.raises(InputError, match="may be a title"):
        build("one=one", table=lines, name="list.txt", allow_missing=True)
    assert build("one=one", table=f"text\n{lines}", name="list.txt", allow_missing=True).made == min(recordings, 3)


@pytest.mark.slow
def test_a_full_disk_gives_one_line_and_leaves_the_study_as_it_was(tmp_path, build):
    resource = pytest.importorskip("resource")
    build("one=one")
    (tmp_path / "study/clips/one/1.flac").unlink()
    write_audio(tmp_path / "one/1.wav", babble(20))
    write_audio(tmp_path / "two/001.flac", babble(21, seconds=30))
    before = {path: path.read_bytes() for path in (tmp_path / "study").rglob("*.*")}

    done = subprocess.run(
        [sys.executable, "-B", "-m", "kolisten", "build", "--system=one=one", "--system=two=two", "--out=study"],
        env=clean_environment(),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)),
    )

    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert "two/1.flac: the disk is full" in done.stderr.splitlines()[-1]
    assert {path: path.read_bytes() for path in (tmp_path / "study").rglob("*.*")} == before
