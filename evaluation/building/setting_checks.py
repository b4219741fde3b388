"""Settings that are valid, but will not do what the organiser expects."""

from collections import Counter
from collections.abc import Iterator

from evaluation.study.manifest_file import Manifest


def setting_warnings(manifest: Manifest) -> Iterator[str]:
    settings, clips = manifest.settings, manifest.clips.values()
    sentences = Counter({clip.sentence: clip.kind for clip in clips}.values())
    if sentences["practice"] and not settings.practice:
        yield "The practice sentences will not be played. Turn them on with `kolisten configure --practice N`."
    if not sentences["attention"]:
        return
    if not (rule := settings.attention):
        yield "The attention sentences will not be played. Turn them on with `kolisten configure --attention-rate 0.1`."
        return
    sitting = min(settings.sitting, sum(clip.kind == "test" for clip in clips))
    due = rule.checks_in(sitting)
    if sentences["attention"] < due:
        yield (
            f"A sitting should have {due} attention checks, but no listener hears one twice and the study has "
            f'{sentences["attention"]}. Add sentences of kind "attention".'
        )
    if (checks := min(due, sentences["attention"])) <= rule.allowed_failures:
        yield (
            f"One sitting cannot exclude anyone: its attention checks ({checks}) are no more than the failures allowed "
            f"({rule.allowed_failures}). Add checks, or lower `kolisten configure --attention-failures`."
        )
