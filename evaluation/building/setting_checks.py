"""Holds a study's settings against its clips. Loading, building and configuring all ask here."""

from collections.abc import Iterator

from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.scoring.languages import language_doubt
from kolisten.evaluation.study.contents import Contents
from kolisten.evaluation.study.listening_tests import REFERENCE
from kolisten.evaluation.study.manifest_file import Manifest
from kolisten.evaluation.study.settings import Condition, Settings
from kolisten.evaluation.trials import trial_kind_of


def with_derived(settings: Settings, contents: Contents) -> Contents:
    """What the study will hold once the companions that its test needs have been made."""
    return Contents(contents.clips, {*contents.companions, *trial_kind_of(settings.test).derived(settings, contents)})


def unmet_needs(settings: Settings, contents: Contents) -> Iterator[str]:
    """One sentence for each setting that the study's clips cannot serve."""
    if not contents.of_kind("test"):
        yield 'every sentence is for practice or attention. Add some of kind "test".'
        return
    yield from trial_kind_of(settings.test).unmet_needs(settings, contents)
    if settings.stop_when and len(contents.tested_systems) < 2:
        yield "`stop_when` compares systems, and the study has only one. Add another, or use `stop_when=None`."
    for needs in (_needs_of_attention, _needs_of_companions, _needs_of_condition):
        yield from needs(settings, contents)


def _needs_of_attention(settings: Settings, contents: Contents) -> Iterator[str]:
    if not settings.attention:
        return
    checks = [contents.sentences[sentence] for sentence in contents.of_kind("attention")]
    if not checks:
        takes_spoken = trial_kind_of(settings.test).check_scores(settings.scales_asked[0]) and not settings.dictates
        spoken = ", add spoken ones with `configure(spoken_checks=3)`" if takes_spoken else ""
        yield (
            "the settings ask for attention checks and the study has none. "
            f'Add sentences of kind "attention"{spoken}, or use `configure(attention=None)`.'
        )
    scale = settings.scales_asked[0]
    for check in checks:
        is_note = settings.dictates and check.expected_score is None
        if check.expected is not None and not is_note and check.expected not in scale.points:
            yield f'attention sentence {check.sentence} expects "{check.expected}", which is not a score from {scale}.'


def _needs_of_companions(settings: Settings, contents: Contents) -> Iterator[str]:
    test = settings.listening_test
    played = contents.of_kind("test", "practice") if settings.practice else contents.of_kind("test")
    if test.needs_reference and (lacking := [s for s in played if (REFERENCE, s) not in contents.companions]):
        which = "the study has none" if lacking == played else f"these sentences have none: {some_of(lacking)}"
        yield (
            f"{test.title} needs a reference recording for each sentence, and {which}. "
            "Add them with `build(reference=FOLDER, out=STUDY)`."
        )
    lacking_derived = sorted(with_derived(settings, contents).companions - contents.companions)
    if unmade := [f"{role} of {sentence}" for role, sentence in lacking_derived]:
        yield f"these clips have not been made: {some_of(unmade)}. Run `configure(STUDY, test={test.name!r})`."


def _needs_of_condition(settings: Settings, contents: Contents) -> Iterator[str]:
    declared = str(settings.condition or Condition())
    if odd := [clip for clip in contents.clips if clip.kind != "attention" and clip.degradation not in ("", declared)]:
        yield (
            f'the study\'s condition is "{declared}", but these clips were made as "{odd[0].degradation}": '
            f"{some_of([clip.file for clip in odd])}. A study has one condition: build each into a folder of its own."
        )


def setting_warnings(manifest: Manifest) -> Iterator[str]:
    """Settings that are valid, but will not do what the organiser expects."""
    settings, contents = manifest.settings, Contents(manifest.clips.values(), manifest.companions)
    kind = trial_kind_of(settings.test)
    texts = (contents.sentences[sentence].text for sentence in contents.of_kind("test"))
    if doubt := language_doubt(texts, settings.declared_language):
        yield doubt
    for key in manifest.misplaced_settings:
        yield f'{manifest.path}: "{key}" has no effect where it is. If it is a setting, move it into "settings".'
    for name in ("speaker", "instruction"):
        if differing := sorted(contents.sentences.keys() - manifest.agreed(name).keys()):
            yield f'"{name}" has no effect on these sentences, whose clips disagree on it: {some_of(differing)}.'
    if contents.of_kind("practice") and not kind.practice(settings):
        yield "The practice sentences will not be played. Turn them on with `configure(practice=N)`."
    if settings.revealed != settings.reveal:
        shown = "only the sentence" if settings.dictates else "nothing"
        yield f"Listeners will be shown {shown} after a vote, since this test gives no more away. Use `reveal=None`."
    if settings.stop_when and not (settings.listeners or settings.target_votes):
        yield "The study has no size, so it may never close if two systems are close. Declare one with `listeners`."
    yield from _warnings_of_attention(settings, contents)
    yield from kind.warnings(manifest)


def _warnings_of_attention(settings: Settings, contents: Contents) -> Iterator[str]:
    if stray := [s for s in contents.of_kind("test", "practice") if isinstance(contents.sentences[s].expected, int)]:
        yield f'"expected" has no effect on these sentences, whose kind is not "attention": {some_of(stray)}.'
    if not (checks := contents.of_kind("attention")):
        return
    if not (rule := settings.attention):
        yield "The attention sentences will not be played. Turn them on with `attention={'rate': 0.1}`."
        return
    kind = trial_kind_of(settings.test)
    usable = kind.usable_checks(settings, contents)
    if unusable := [sentence for sentence in checks if sentence not in usable]:
        yield f'These attention sentences will not be played, as their "expected" does not fit: {some_of(unusable)}.'
    due = rule.checks_in(min(settings.sitting, kind.trials_in(settings, contents)))
    if len(usable) < due:
        yield (
            f"A sitting should have {due} attention checks, but no listener hears one twice and the study has "
            f'{len(usable)}. Add sentences of kind "attention".'
        )
    if (played := min(due, len(usable))) <= rule.allowed_failures:
        yield (
            f"One sitting cannot exclude anyone: its attention checks ({played}) are no more than the failures allowed "
            f"({rule.allowed_failures}). Add checks, or use `attention={{'allowed_failures': 0}}`."
        )
