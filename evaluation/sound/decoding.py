"""Decodes an audio file of any common format, whole or not at all."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kolisten.evaluation.sound.containers import has_sound_after, is_incomplete, joined_files

if TYPE_CHECKING:
    from av import AudioFrame
    from av.container import InputContainer

Samples = NDArray[np.float64]

LONGEST_CLIP = 120  # seconds
LARGEST_AUDIO = 200_000_000  # bytes of a file, and a quarter of the bytes of its decoded samples
AUDIO_SUFFIXES = (
    ".wav", ".wave", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".aifc", ".m4a", ".aac", ".mp4",
    ".webm", ".wma", ".amr", ".caf", ".au", ".sph",
)  # fmt: skip
# FFmpeg goes by a file's content, and also knows playlists, which would make it open other files and addresses.
_FORMATS = "wav,w64,flac,mp3,ogg,aiff,mov,aac,matroska,asf,amr,caf,au,nistsphere,voc,ircam"
_ESTIMATED_LENGTH = ("mp3", "aac", "amr", "wav", "asf")  # FFmpeg guesses these from the file
_PADDING = 0.15  # seconds that a codec may add to a declared length
_UNCOMPRESSED = ("WAV", "W64", "AIFF", "CAF", "AU")
_UNDER_FULL_SCALE = 0.98
_TAGS = (b"ID3", b"TAG")
DAMAGED = "is damaged or incomplete. Copy it again."


class ClipError(Exception):
    """What is wrong with an audio file, worded to follow its name."""


@dataclass(frozen=True, slots=True)
class Decoded:
    channels: Samples  # a column for each channel, full scale at 1
    rate: int
    format: str

    @property
    def seconds(self) -> float:
        return len(self.channels) / self.rate


def decode(path: Path) -> Decoded:
    """Raises ClipError for a file that is undecodable, damaged, empty or too long."""
    if path.stat().st_size > LARGEST_AUDIO:
        raise ClipError(f"is over the limit of {LARGEST_AUDIO // 10**6} MB. Replace it.")
    pieces, seconds, samples = [], 0.0, 0
    for piece in chain.from_iterable(map(_pieces, joined_files(path.read_bytes()))):
        pieces.append(piece)
        seconds, samples = seconds + piece.seconds, samples + piece.channels.size
        if seconds > LONGEST_CLIP:
            raise ClipError(f"is longer than the limit of {LONGEST_CLIP} seconds. Replace it.")
        if 2 * samples > LARGEST_AUDIO:
            raise ClipError("has too many channels or too high a sample rate. Save it in mono.")
    if not samples:
        raise ClipError("holds no sound. Replace it.")
    decoded = _in_one(pieces)
    if not np.isfinite(decoded.channels).all():
        raise ClipError("is damaged: some of its samples are not numbers. Make it again.")
    # Uncompressed float audio may pass full scale unharmed. In lossy audio, that is a trace of clipping.
    if decoded.format in _UNCOMPRESSED and (peak := np.abs(decoded.channels).max()) > 1:
        return replace(decoded, channels=decoded.channels * (_UNDER_FULL_SCALE / peak))
    return decoded


def _pieces(data: bytes) -> Iterator[Decoded]:
    import av

    # PyAV 18 refuses a tag that is not UTF-8, such as a title in CP949. Later ones take it, and lack the argument.
    any_tags: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
    try:
        with av.open(io.BytesIO(data), "r", options={"format_whitelist": _FORMATS}, **any_tags) as container:
            if len(container.streams.audio) != 1:
                raise ClipError(f"has {len(container.streams.audio)} audio tracks. Save it with one.")
            if is_incomplete(data):
                raise ClipError(DAMAGED)
            format_ = container.format.name.split(",")[0].upper()
            for _, frames in groupby(_frames(container, data), lambda f: (f.rate, f.layout.name, f.format.name)):
                as_floats = av.AudioResampler(format="dbl")
                for frame in chain.from_iterable(map(as_floats.resample, frames)):
                    yield Decoded(frame.to_ndarray().reshape(frame.samples, -1).astype(float), frame.rate, format_)
    except (av.FFmpegError, OSError, ValueError):
        raise ClipError("cannot be decoded. Save it as WAV, FLAC, MP3, Ogg or M4A.") from None


def _frames(container: "InputContainer", data: bytes) -> Iterator["AudioFrame"]:
    import av

    seconds, end, has_gap = 0.0, 0, False
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            # Where MP3 files were joined, the tags between them come as one packet that holds no sound.
            has_gap = has_gap or not any(tag in bytes(packet) for tag in _TAGS)
            continue
        if has_gap and packet.size:
            raise ClipError(DAMAGED)
        end = end if packet.pos is None else packet.pos + packet.size
        for frame in frames:
            assert isinstance(frame, av.AudioFrame)
            seconds += frame.samples / frame.rate
            yield frame
    declared = _declared_seconds(container)
    # What follows the last good packet is only padding if the declared length was reached, or in an MP3 file.
    if seconds < declared - _PADDING or (has_gap and not declared and container.format.name != "mp3"):
        raise ClipError(DAMAGED)
    if end and has_sound_after(data, end):
        raise ClipError("holds more sound than its header declares, so it would be cut short. Save it again.")


def _declared_seconds(container: "InputContainer") -> float:
    """Zero where the file does not say."""
    stream = container.streams.audio[0]
    if container.format.name in _ESTIMATED_LENGTH:
        return 0
    # A chunk of a live stream starts late, and some formats count its duration from the stream's start.
    start = max(0, container.start_time or 0) / 1e6
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base) - start
    return container.duration / 1e6 - start if container.duration and len(container.streams) == 1 else 0


def _in_one(pieces: Iterable[Decoded]) -> Decoded:
    """Joined files may differ in rate and channels. The result has the highest of each."""
    runs = [list(run) for _, run in groupby(pieces, lambda piece: (piece.rate, piece.channels.shape[1]))]
    rate, width = max(run[0].rate for run in runs), max(run[0].channels.shape[1] for run in runs)
    parts = []
    for run in runs:
        part = resampled(np.concatenate([piece.channels for piece in run]), run[0].rate, rate)
        parts.append(part if part.shape[1] == width else part.mean(axis=1, keepdims=True).repeat(width, axis=1))
    return Decoded(np.concatenate(parts), rate, runs[0][0].format)


def resampled(samples: Samples, rate: int, new_rate: int) -> Samples:
    import soxr

    return samples if rate == new_rate else np.asarray(soxr.resample(samples, rate, new_rate, quality="VHQ"))
