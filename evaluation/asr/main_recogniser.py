"""The one recogniser that speaks for ASR, where a study has several."""

from kolisten.evaluation.asr.transcripts.stored import Transcripts, load_transcripts
from kolisten.evaluation.engines.whisper import DEFAULT_MODEL
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.study.model import Study


def main_recogniser(transcripts: Transcripts) -> str | None:
    """The one with the most current transcripts. A tie goes to the leaderboard's model, and then to the first name."""
    names = sorted(name for name, stored in transcripts.items() if stored.current)
    return max(names, key=lambda name: (len(transcripts[name].current), DEFAULT_MODEL in name), default=None)


def clip_cers(study: Study) -> dict[tuple[str, str], float]:
    """The main recogniser's CER by spoken form, by system and sentence."""
    transcripts = load_transcripts(study)
    if not (name := main_recogniser(transcripts)):
        return {}
    scorer = scorer_for(study.settings.readings.as_stored(), study.settings.language)
    return {
        (clip.system, clip.sentence): scorer.score(clip.text, transcript.text, clip.variants).cer
        for clip, transcript in transcripts[name].current.items()
    }
