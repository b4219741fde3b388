"""Settings that are valid, but will not do what the organiser expects."""

from collections import Counter
from collections.abc import Iterable, Iterator

from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.scoring.languages import language_doubt
from kolisten.evaluation.study.listening_tests import LONGEST_SIGNAL, LOW_ANCHOR, MID_ANCHOR, MOST_SIGNALS, REFERENCE
from kolisten.evaluation.study.manifest_file import Manifest
from kolisten.evaluation.study.model import Clip
from kolisten.evaluation.study.needs import Contents
from kolisten.evaluation.study.settings import Settings


def setting_warnings(manifest: Manifest) -> Iterator[str]:
    settings, contents = manifest.settings, Contents(manifest.clips.values(), manifest.companions)
    texts = (contents.sentences[sentence].text for sentence in contents.of_kind("test"))
    if doubt := language_doubt(texts, settings.declared_language):
        yield doubt
    for key in manifest.misplaced_settings:
        yield f'{manifest.path}: "{key}" has no effect where it is. If it is a setting, move it into "settings".'
    for name in ("speaker", "instruction"):
        if differing := sorted(contents.sentences.keys() - manifest.agreed(name).keys()):
            yield f'"{name}" has no effect on these sentences, whose clips disagree on it: {some_of(differing)}.'
    if contents.of_kind("practice") and not settings.practice:
        yield "The practice sentences will not be played. Turn them on with `configure(practice=N)`."
    if settings.revealed != settings.reveal:
        shown = "only the sentence" if settings.dictates else "nothing"
        yield f"Listeners will be shown {shown} after a vote, since this test gives no more away. Use `reveal=None`."
    if settings.stop_when and not (settings.listeners or settings.target_votes):
        yield "The study has no size, so it may never close if two systems are close. Declare one with `listeners`."
    yield from _of_attention(settings, contents)
    if settings.listening_test.trial == "mushra":
        yield from _of_mushra(manifest, contents)


def _of_attention(settings: Settings, contents: Contents) -> Iterator[str]:
    if stray := [s for s in contents.of_kind("test", "practice") if isinstance(contents.sentences[s].expected, int)]:
        yield f'"expected" has no effect on these sentences, whose kind is not "attention": {some_of(stray)}.'
    if not (checks := contents.of_kind("attention")):
        return
    if not (rule := settings.attention):
        yield "The attention sentences will not be played. Turn them on with `attention={'rate': 0.1}`."
        return
    usable = contents.usable_checks(settings)
    if unusable := [sentence for sentence in checks if sentence not in usable]:
        yield f'These attention sentences have no "expected" score, and will not be played: {some_of(unusable)}.'
    is_by_sentence = settings.listening_test.trial == "mushra"
    trials = len(contents.of_kind("test")) if is_by_sentence else sum(clip.kind == "test" for clip in contents.clips)
    due = rule.checks_in(min(settings.sitting, trials))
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


def _of_mushra(manifest: Manifest, contents: Contents) -> Iterator[str]:
    tested, roles = contents.of_kind("test"), {role for role, _ in manifest.companions}
    systems = max((len(contents.speakers[sentence]) for sentence in tested), default=0)
    if (signals := systems + len(roles & {REFERENCE, LOW_ANCHOR, MID_ANCHOR})) > MOST_SIGNALS:
        yield (
            f"With the hidden reference and the anchors, a sentence has {signals} signals, and MUSHRA allows "
            f"{MOST_SIGNALS}. Each trial will leave some systems out. Use fewer systems, or `test='mos'`."
        )
    if LOW_ANCHOR in roles and MID_ANCHOR not in roles:
        yield (
            "The study has no 7 kHz anchor, because at a sample rate of 16 kHz or less it would sound like the "
            "reference. Listeners are screened by the hidden reference alone."
        )
    sources = {s: entry.source_sha256 for s in tested if (entry := manifest.companions.get((REFERENCE, s)))}
    if any(source and count > 1 for source, count in Counter(sources.values()).items()):
        yield "Several sentences share one reference recording. In MUSHRA, a reference must say its own sentence."
    copies = {clip.system for clip in contents.clips if clip.source_sha256 == (sources.get(clip.sentence) or None)}
    if copies and not manifest.settings.condition:
        names = some_of(sorted(copies))
        yield f"The reference is also a system ({names}), so each trial holds it twice. Remove that system."


def length_warnings(settings: Settings, clips: Iterable[Clip]) -> Iterator[str]:
    long = dict.fromkeys(clip.sentence for clip in clips if clip.seconds > LONGEST_SIGNAL)
    if long and settings.listening_test.trial == "mushra":
        yield (
            f"MUSHRA allows clips of up to {LONGEST_SIGNAL} s, since listeners cannot compare longer ones. "
            f"These sentences have longer clips: {some_of(list(long))}."
        )
