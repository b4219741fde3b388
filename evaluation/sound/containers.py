"""What an audio file's own headers say about its length, where the decoder would drop sound without a word."""

import re

# The decoder stops at the end of the first of several such files that were joined.
_OPENINGS = [
    re.compile(opening, re.DOTALL)
    for opening in (
        rb"R(?:IFF|F64)....WAVE",
        rb"riff\x2e\x91\xcf\x11",  # Wave64
        rb"FORM....AIF[FC]",
        rb"\0\0\0.ftyp",  # M4A
        rb"\x1a\x45\xdf\xa3.{1,8}\x42\x86",  # WebM
        rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",  # WMA
        rb"caff\0\x01",
        rb"\.snd\0\0",
        rb"NIST_1A\n",
    )
]
_XING = re.compile(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f]....(....)", re.DOTALL)
_WAV_CHUNK = re.compile(rb"\0?(?:[ -~]{4}...\0|ID3|TAG)", re.DOTALL)
_PLACEHOLDER = 2**28  # a WAV file that was written to a pipe claims some huge size
_SLACK = 1024  # bytes by which programs miscount their own headers


def joined_files(data: bytes) -> list[bytes]:
    """A streaming voice may send each chunk as a whole file. Formats that the decoder reads through stay in one."""
    opening = next((opening for opening in _OPENINGS if opening.match(data)), None)
    starts = [found.start() for found in opening.finditer(data)] if opening else [0]
    return [data[start:end] for start, end in zip(starts, [*starts[1:], len(data)], strict=True)]


def is_incomplete(data: bytes) -> bool:
    """Whether a WAV, MP3 or Ogg file lacks bytes that it declares. Other formats declare their seconds."""
    if data.startswith(b"RIFF"):
        return len(data) + _SLACK < int.from_bytes(data[4:8], "little") < _PLACEHOLDER
    if data.startswith(b"OggS"):
        return not _ogg_pages_are_whole(data)
    xing = _XING.search(data) if data.startswith((b"ID3", b"\xff")) else None
    return xing is not None and len(data) + _SLACK < int.from_bytes(xing[1])


def has_sound_after(data: bytes, end: int) -> bool:
    """Whether a WAV file goes on past `end`, where its header says that the sound stops, with more than tags."""
    return data.startswith(b"RIFF") and len(data[end:].strip(b"\0")) > _SLACK and not _WAV_CHUNK.match(data, end)


def _ogg_pages_are_whole(data: bytes) -> bool:
    start = 0
    while data.startswith(b"OggS", start) and start + 27 <= len(data):
        table_end = start + 27 + data[start + 26]
        start = table_end + sum(data[start + 27 : table_end])
    return start == len(data) or data.startswith(b"TAG", start)
