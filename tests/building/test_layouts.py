import json
import re
from pathlib import Path

import pytest

from kolisten.evaluation.building.recordings import Recordings
from kolisten.evaluation.building.sentences import read_sentences
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.sound.clip_files import file_hash
from kolisten.evaluation.study.manifest_file import read_manifest
from tests.helpers import outside_data
from tests.sound.audio import write_recordings

A, B = '"약"은 3시에, 드세요', "물을 드세요"
SPOKEN = '"약"은 세 시에, 드세요'


def jsonl(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Writes text files, and empty audio files: matching goes by their names alone."""
    monkeypatch.chdir(tmp_path)

    def write(texts, audio=(), encoding="utf-8"):
        for name, text in {**dict.fromkeys(audio, ""), **texts}.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding=encoding)

    return write


def matched(table, folder, **options):
    """Each sentence's files."""
    found = Recordings(Path(folder), table, **options).matches
    return {
        table.rows[row].text: [Path(file).resolve().relative_to(Path.cwd()).as_posix() for file in files]
        for row, files in found.items()
    }


# The layout, its text files, the recordings of A and B, and their ids.
CORPORA = [
    ("LJSpeech", {"c/metadata.csv": f"LJ001-0001|{A}|{SPOKEN}\nLJ001-0002|{B}|{B}\n"},
     "c/wavs/LJ001-0001.wav c/wavs/LJ001-0002.wav", "LJ001-0001 LJ001-0002"),
    ("KSS", {"c/transcript.v.1.4.txt": f"1/1_0000.wav|{A}|{SPOKEN}|x|3.5|Take.\n2/2_0000.wav|{B}|{B}|x|1.0|Drink.\n"},
     "c/kss/1/1_0000.wav c/kss/2/2_0000.wav", "1_0000 2_0000"),
    ("Seed-TTS", {"c/meta.lst": f"p-a|네 맞아요|prompts/p.wav|{A}\np-b|네 맞아요|prompts/p.wav|{B}|wavs/p-b.wav\n"},
     "c/wavs/p-a.wav c/wavs/p-b.wav", "p-a p-b"),
    ("Kaldi", {"c/text": f"0001 {A}\n0002\t{B}\n", "c/wav.scp": "0002 ../audio/0001.wav\n0001 ../audio/0002.wav\n"},
     "audio/0002.wav audio/0001.wav", "0001 0002"),
    ("LibriSpeech", {"c/19/198/19-198.trans.txt": f"19-198-0000 {A}\n", "c/26/4/26-4.trans.txt": f"26-4-0000 {B}\n"},
     "c/19/198/19-198-0000.flac c/26/4/26-4-0000.flac", "19-198-0000 26-4-0000"),
    ("NeMo", {"c/train_manifest.json": jsonl(
        {"audio_filepath": "/elsewhere/2.wav", "text": A, "duration": 1},
        {"audio_filepath": "C:\\x\\1.wav", "text": B})},
     "c/2.wav c/1.wav", "2 1"),
    ("Hub", {"c/metadata.jsonl": jsonl(
        {"file_name": "b/1.wav", "transcription": A}, {"file_name": "a/1.wav", "transcription": B})},
     "c/b/1.wav c/a/1.wav", "b/1.wav a/1.wav"),
    ("Hub", {"c/metadata.csv": f'id,file_name,text\n1,2.wav,"{A.replace(chr(34), 2 * chr(34))}"\n2,1.wav,{B}\n'},
     "c/2.wav c/1.wav", "1 2"),
    ("sidecar", {"c/a/1.txt": f"{A}\n", "c/b/1.LAB": B, "c/README.txt": "About"}, "c/a/1.wav c/b/1.mp3", "a/1 b/1"),
]  # fmt: skip


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp949"])
@pytest.mark.parametrize(("title", "texts", "audio", "ids"), CORPORA, ids=[case[0] for case in CORPORA])
def test_a_corpus_is_read_as_it_is(corpus, title, texts, audio, ids, encoding):
    corpus(texts, audio.split(), encoding)
    table = read_sentences(Path("c"))
    assert title in table.read_as
    assert [(entry.sentence, entry.text) for entry in table.rows.values()] == list(
        zip(ids.split(), (A, B), strict=True)
    )
    variants = (SPOKEN,) if title in ("LJSpeech", "KSS") else ()
    assert [entry.variants for entry in table.rows.values()] == [variants, ()]
    assert matched(table, "c") == {text: [file] for text, file in zip((A, B), audio.split(), strict=True)}


@pytest.mark.parametrize("line", ['"{}"|"{}"|"{}"\n', "{}|{}|{}|\n", "{}|{}|{}\n||\n"])
def test_ljspeech_as_a_spreadsheet_saves_it(tmp_path, line):
    rows = [("LJ-1", "약은 3번 드세요", "약은 세 번 드세요"), ("LJ-2", "잘 가요", "잘 가요")]
    (tmp_path / "metadata.csv").write_text("".join(line.format(*row) for row in rows), encoding="utf-8")
    first = next(iter(read_sentences(tmp_path).rows.values()))
    assert (first.sentence, first.text, *first.variants) == rows[0]


def test_the_real_kss_transcript():
    table = read_sentences(outside_data("kss_numbers.txt"))
    assert (table.read_as, len(table.rows)) == ("KSS", 269 - 3)  # three sentences come twice
    assert all(re.fullmatch(r"\d_\d{4}", entry.sentence) and entry.variants for entry in table.rows.values())


@pytest.mark.parametrize(
    ("text", "first"),
    [
        (f"0001 {A}\n0007 {B}\n", "0001"),
        (f"1 {A}\n2 {B}\n", "1"),
        (f"문장_가 {A}\n문장_나 {B}\n", "문장_가"),
        (f"utt12\t{A}\nutt90\t{B}\n", "utt12"),
        (f"a1|{A}\na2|{B}\n", "a1"),
        (f"wavs/x.wav|{A}\nwavs/y.wav|{B}\n", "x"),
    ],
)
def test_ids_never_stay_in_the_sentence_whatever_the_file_is_called(corpus, text, first):
    corpus({"list.txt": text})
    entry = read_sentences(Path("list.txt")).rows[1]
    assert (entry.sentence, entry.text) == (first, A)


def test_numbers_that_may_be_spoken_are_settled_by_layout(corpus):
    corpus({"list.txt": "30 minutes are left.\n12 people came.\n"})
    with pytest.raises(InputError, match=r"30.*layout='kaldi'.*layout='list'"):
        read_sentences(Path("list.txt"))
    assert read_sentences(Path("list.txt"), "list").rows[1].text == "30 minutes are left."
    assert read_sentences(Path("list.txt"), "Kaldi").rows[1].text == "minutes are left."


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("train.txt", f"a.wav|0|{A}\nb.wav|1|{B}\n", r"Name them in a first line"),
        ("train.txt", f"a|{A}|여성\nb|{B}|여성\n", r"Name them in a first line"),
        ("metadata.csv", f"a|{A}|{A}\n제목\nb|{B}|{B}\n", r"row 2: write it as id\|text"),
        ("text", f"0001 {A}\n0002\n", 'row 2: "text" is missing'),
        ("list.txt", f"제목\n0001 {A}\n0002 {B}\n", "layout='kaldi'"),
        ("m.json", jsonl({"audio_filepath": "a.wav", "text": A, "offset": 2.5}), "row 1: it has an offset"),
        ("c/notes.md", "", "Name the file that lists the sentences"),
    ],
)
def test_what_cannot_be_read_safely_names_the_cause(corpus, name, text, message):
    corpus({name: text})
    with pytest.raises(InputError, match=message):
        read_sentences(Path(name.partition("/")[0]))


def test_a_sentence_that_a_corpus_repeats_is_left_out(corpus):
    corpus({"metadata.csv": f"a|{A}\nb|{B}\nc|{A}\n"})
    table = read_sentences(Path("metadata.csv"))
    assert ([entry.sentence for entry in table.rows.values()], table.notes[0][-3:]) == (["a", "b"], " c.")


def test_a_command_in_wav_scp_is_never_run(corpus):
    corpus({"text": f"u1 {A}\n", "wav.scp": "u1 touch ran.wav |\n"}, ["gen/u1.wav"])
    table = read_sentences(Path("wav.scp"))
    assert (matched(table, "gen"), Path("ran.wav").exists()) == ({A: ["gen/u1.wav"]}, False)
    assert "never run" in table.notes[0]


@pytest.mark.parametrize(
    ("files", "others"),
    [
        ("0001_gen.wav 0002_gen.flac", ""),
        ("x/y/1.wav z/2.wav", ".hidden/1.wav __MACOSX/1.wav"),
        ("1/audio.wav 2/audio.wav", ""),
        ("1.wav 2.wav", "old/1.wav old/3.wav"),
        ("1.wav.wav 2.wav.wav", "study/manifest.json study/clips/a/3.flac"),
    ],
)
def test_a_system_s_files_are_found_in_subfolders_and_with_a_shared_suffix(corpus, files, others):
    corpus({"text": f"0001 {A}\n0002 {B}\n0003 셋\n"}, [f"gen/{name}" for name in f"{files} {others}".split()])
    found = matched(read_sentences(Path("text")), "gen")
    assert found == {text: [f"gen/{file}"] for text, file in zip((A, B), files.split(), strict=True)}


def test_a_system_s_own_wav_scp_says_where_its_audio_is(corpus):
    corpus({"text": f"u1 {A}\nu2 {B}\n", "gen/wav.scp": "u1 gen/b.wav\nu2 a.wav\n"}, ["gen/a.wav", "gen/b.wav"])
    assert matched(read_sentences(Path("text")), "gen") == {A: ["gen/b.wav"], B: ["gen/a.wav"]}


@pytest.mark.parametrize(
    ("table", "files", "message"),
    [
        (
            f"0001 {A}\n0002 {B}\n",
            "0001_gen.wav 0001_ref.wav",
            "The id 0001 needs 0001.wav, and the folder has 0001_gen",
        ),
        (f"0001 {A}\n0002 {B}\n", "0001.pcm 0002.pcm", "passed over: 0001.pcm, 0002.pcm"),
        (f"0001 {A}\n0002 {B}\n", "a/1.wav a/2.wav b/1.wav", "sentence 0001 has several files"),
        (f"{A}\n{B}\n", "0.wav 1.wav", "numbered from 0"),
        (f"id|text|path\n1|{B}|/gone/2.wav\n2|둘|/gone/1.wav\n", "1.wav 2.wav", "sentence 1 has several files"),
    ],
)
def test_a_folder_that_does_not_match_says_why(kolisten, corpus, table, files, message):
    corpus({"list.txt": table}, [f"gen/{name}" for name in files.split()])
    done = kolisten("build", "list.txt", "--system", "a=gen", "--allow-missing", "--out", "study")
    assert (done.code, message in done.err) == (2, True), done.err


def test_a_few_sentences_of_a_large_corpus(kolisten, corpus):
    corpus({"metadata.csv": "".join(f"s{n}|문장 {'가' * n}\n" for n in range(1, 41))}, ["gen/s9.pcm"])
    write_recordings(Path("gen"), ["s1.wav", "s2.wav"])
    arguments = ["build", "metadata.csv", "--system", "a=gen", "--out", "study"]
    assert "gen lacks 38 of the 40 sentences" in kolisten(*arguments).err
    done = kolisten(*arguments, "--allow-missing")
    assert ("read as LJSpeech" in done.out, "2 clips made" in done.out, "s9.pcm" in done.err) == (True, True, True)


def test_seed_tts_prompts_become_the_references(kolisten, corpus):
    corpus({"meta.lst": f"p-a|네|prompt-wavs/p.wav|{A}\np-b|네|prompt-wavs/p.wav|{B}\n"})
    write_recordings(Path("gen"), ["p-a.wav", "p-b.wav"])
    write_recordings(Path("prompt-wavs"), ["p.wav"], first_seed=5)
    assert kolisten("build", "meta.lst", "--system", "a=gen", "--reference", "prompt-wavs", "--out", "study").code == 0
    references = read_manifest("study").companions.values()
    assert [entry.source_sha256 for entry in references] == [file_hash(Path("prompt-wavs/p.wav"))] * 2
    assert "share one reference" not in kolisten("configure", "study", "--test", "smos").err
    assert "share one reference" in kolisten("configure", "study", "--test", "mushra").err
