import io

import av
import numpy as np
import pytest
import soundfile

from kolisten.evaluation.sound.clip_files import ClipFiles
from kolisten.evaluation.sound.decoding import ClipError, decode
from kolisten.evaluation.sound.measuring import read_sound
from tests.sound.audio import babble, write_audio

RATE = 48000
SPEECH = babble(rate=RATE, seconds=3.8) + np.random.default_rng(0).normal(0, 0.003, 4 * RATE)  # four seconds
FORMATS = {
    "wav": ("wav", "pcm_s16le"),
    "aiff": ("aiff", "pcm_s16be"),
    "flac": ("flac", "flac"),
    "mp3": ("mp3", "libmp3lame"),
    "opus": ("ogg", "libopus"),
    "webm": ("webm", "libopus"),
    "m4a": ("ipod", "aac"),
}


class Pipe:
    """A writer cannot go back to fill in a header."""

    def __init__(self, buffer):
        self.write = buffer.write


def encoded(kind, samples=SPEECH, rate=RATE, piped=False, **options):
    buffer = io.BytesIO()
    if kind == "ogg":
        soundfile.write(buffer, samples, rate, format="OGG")
        return buffer.getvalue()
    container, codec = FORMATS[kind]
    with av.open(Pipe(buffer) if piped else buffer, "w", format=container) as file:
        stream = file.add_stream(codec, rate=rate, layout="mono", options=options)
        frame = av.AudioFrame.from_ndarray(samples[None].astype("float32"), format="flt", layout="mono")
        frame.rate, frame.pts = rate, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


@pytest.fixture
def seconds_of(tmp_path):
    """By the decoder, and by the quicker measure that loading a study takes. The file's name gives no hint."""

    def measure(data):
        (tmp_path / "clip").write_bytes(data)
        measured = ClipFiles(tmp_path).measure("clip").seconds
        assert decode(tmp_path / "clip").seconds == measured
        return measured

    return measure


@pytest.mark.parametrize("kind", [*FORMATS, "ogg"])
def test_a_file_is_read_whole_even_if_it_was_sent_in_chunks(seconds_of, kind):
    assert seconds_of(encoded(kind)) == pytest.approx(4, abs=0.05)
    assert seconds_of(b"".join(encoded(kind, part) for part in np.split(SPEECH, 4))) == pytest.approx(4, abs=0.2)


@pytest.mark.parametrize("kind", ["wav", "flac", "mp3", "opus", "webm"])
def test_a_file_that_was_written_to_a_pipe_is_read_whole(seconds_of, kind):
    assert seconds_of(encoded(kind, piped=True)) == pytest.approx(4, abs=0.06)


def test_a_wav_of_size_zero_and_chunks_of_different_rates(seconds_of):
    data = encoded("wav")
    size = data.index(b"data") + 4
    assert seconds_of(data[:size] + bytes(4) + data[size + 4 :]) == 4
    assert seconds_of(data + encoded("wav", babble(), 16000)) == pytest.approx(5.4)


def test_gsm_and_tags_in_cp949(tmp_path, seconds_of):
    assert decode(write_audio(tmp_path / "a.wav", babble(rate=8000), 8000, subtype="GSM610")).seconds >= 1.4
    title = "녹음 파일".encode("cp949").ljust(30, b"\0")
    assert seconds_of(encoded("mp3") + (b"TAG" + title).ljust(128, b"\0")) == pytest.approx(4, abs=0.05)
    tags = b"INFOINAM" + len(title).to_bytes(4, "little") + title
    chunks = encoded("wav")[8:] + b"LIST" + len(tags).to_bytes(4, "little") + tags
    assert seconds_of(b"RIFF" + len(chunks).to_bytes(4, "little") + chunks) == pytest.approx(4)


@pytest.mark.parametrize("kind", [*FORMATS, "ogg"])
def test_an_incomplete_file_is_refused(seconds_of, kind):
    data = encoded(kind)
    with pytest.raises(ClipError, match=r"incomplete|cannot be decoded"):
        seconds_of(data[: len(data) * 3 // 5])


@pytest.mark.parametrize("kind", ["flac", "mp3", "opus", "ogg", "m4a"])
def test_a_file_with_a_hole_is_refused(tmp_path, kind):
    data = encoded(kind)
    tenth = len(data) // 10
    (tmp_path / "clip").write_bytes(data[: 6 * tenth] + bytes(tenth) + data[7 * tenth :])
    with pytest.raises(ClipError, match="damaged"):
        decode(tmp_path / "clip")


def test_a_wav_whose_header_counts_only_its_first_chunk_is_refused(seconds_of):
    rest = (SPEECH[RATE:] * 2**15).astype("<i2").tobytes()
    with pytest.raises(ClipError, match="more sound than its header declares"):
        seconds_of(encoded("wav", SPEECH[:RATE]) + rest)


def test_a_playlist_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_audio(tmp_path / "other.wav", babble())
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(ClipError, match="cannot be decoded"):
        decode(tmp_path / "list.wav")


def test_a_clip_past_the_limit_is_refused(seconds_of):
    with pytest.raises(ClipError, match="limit of 120 seconds"):
        seconds_of(encoded("flac", np.zeros(121 * 8000), 8000))


def test_float_audio_above_full_scale_is_clipped_only_if_its_peaks_are_flat(tmp_path):
    loud = babble(peak=3)
    assert read_sound(write_audio(tmp_path / "a.wav", loud, subtype="FLOAT")).faults() == []
    assert read_sound(write_audio(tmp_path / "a.wav", np.clip(loud, -2, 2), subtype="FLOAT")).faults() == ["clipped"]
    assert read_sound(write_audio(tmp_path / "a.mp3", np.clip(loud, -1, 1))).faults() == ["clipped"]
