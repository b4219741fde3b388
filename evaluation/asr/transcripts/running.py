"""Runs a recogniser over a study's clips, and goes on where an earlier run stopped."""

import time

from kolisten.evaluation.asr.transcripts.stored import RowFile, Transcript
from kolisten.evaluation.engines.recogniser import Recogniser, RecogniserSettings
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.model import Clip, Study
from kolisten.evaluation.tracking import Track, untracked


def transcribe_study(
    study: Study, recogniser: Recogniser, name: str, track: Track = untracked, redo: bool = False
) -> int:
    """Transcribe the clips that are new or changed, or with `redo` all of them. Returns how many that was."""
    file = RowFile(study, Transcript, name)
    settings = recogniser.settings
    if not redo:
        refuse_other_settings(file, settings)
    done = {} if redo else file.load().current
    waiting = [clip for clip in study.clips_to_deal("test") if clip not in done]
    if not waiting:
        return 0

    is_new = not file.path.exists()
    file.replace(file.rows())  # finds a read-only study before a model is downloaded, and drops a torn last row
    try:
        recogniser.load()
    except BaseException:
        if is_new:
            file.path.unlink()
        raise
    if redo:
        file.replace([])
    for clip in track(waiting, f"Transcribing with {name}"):
        file.append(_transcribe_clip(clip, recogniser, name))
    file.replace(file.rows())
    return len(waiting)


def _transcribe_clip(clip: Clip, recogniser: Recogniser, name: str) -> Transcript:
    started = time.perf_counter()
    text, words = recogniser.hear(clip.path)
    seconds = round(time.perf_counter() - started, 3)
    return Transcript.about(
        clip, recogniser=name, text=text, seconds=seconds, settings=recogniser.settings, words=words
    )


def refuse_other_settings(file: RowFile[Transcript], settings: RecogniserSettings) -> None:
    for transcript in file.load().current.values():
        if transcript.settings != settings:
            changed = sorted({key for key, _ in transcript.settings.items() ^ settings.items()})
            raise InputError(
                f"{file.path} was made with other settings ({', '.join(changed)}). "
                "Keep both with another `name`, or replace it with `redo=True`."
            )
