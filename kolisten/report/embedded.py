"""The clips that report.html carries inside it, so that a faulty word can be heard wherever the file is sent."""

import base64
import io

import soundfile

from kolisten.evaluation.sound.decoding import ClipError
from kolisten.evaluation.sound.measuring import read_sound
from kolisten.report.build import Report
from kolisten.report.layout import faulty_words

MOST_CLIPS, MOST_BYTES = 40, 6_000_000


def embedded_clips(report: Report) -> dict[tuple[str, str], str]:
    """A data address for the first clip of each faulty word, by system and word, for as long as there is room.

    No word is listed from a withheld sentence, so no clip of one is here.
    """
    if not (study := report.study):
        return {}
    clips = {(clip.system, clip.sentence): clip for clip in study.clips}
    addresses, room = dict[tuple[str, str], str](), MOST_BYTES
    for word in faulty_words(report.facts)[:MOST_CLIPS]:
        if not (clip := clips.get((word["system"], word["sentence"]))):
            continue
        try:
            sound = read_sound(clip.path)
        except ClipError:
            continue
        # Encoded anew, since a file's tags could hold anything and a browser may not read its format.
        soundfile.write(flac := io.BytesIO(), sound.samples, sound.rate, "PCM_16", format="FLAC")
        address = "data:audio/flac;base64," + base64.b64encode(flac.getvalue()).decode()
        if len(address) <= room:
            addresses[clip.system, word["word"]], room = address, room - len(address)
    return addresses
