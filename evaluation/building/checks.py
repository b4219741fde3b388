"""Everything that is wrong with a study, found before a listener finds it."""

import hashlib
import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from kolisten.evaluation.building.loading import open_clips, open_companions
from kolisten.evaluation.building.setting_checks import setting_warnings
from kolisten.evaluation.files.text import loose, some_of
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.sound.decoding import ClipError, decode
from kolisten.evaluation.sound.measuring import read_sound, sound_of
from kolisten.evaluation.study.entries import ClipEntry
from kolisten.evaluation.study.listening_tests import REFERENCE
from kolisten.evaluation.study.manifest_file import Manifest, read_manifest
from kolisten.evaluation.study.model import Clip
from kolisten.evaluation.tracking import Track, untracked
from kolisten.evaluation.trials import trial_kind_of

LOUDNESS_TOLERANCE = 1.5  # LU; about the smallest step that listeners notice
SILENCE_TOLERANCE = 0.2  # seconds
FASTEST_SPEECH = 12  # syllables a second; a newsreader manages about seven
_CHANGED = "has changed since its hash was recorded. Restore it: it may have votes."
_FAULTS = {
    "clipped": "is clipped, and listeners will hear distortion. Make it again at a lower level.",
    "cut off": "stops in mid-sound and may be cut off. Listen to its end.",
}


@dataclass
class CheckFindings:
    clips: int
    errors: list[str] = field(default_factory=list)  # the study cannot run, or its results would be wrong
    warnings: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        return [f"error: {error}" for error in self.errors] + [f"warning: {warning}" for warning in self.warnings]


@dataclass(frozen=True, slots=True)
class _Heard:
    """What a listener could notice of a clip besides its voice."""

    name: str
    format: str
    loudness: float
    lead_in: float


def check_study(folder_or_manifest: Path | str, track: Track = untracked) -> CheckFindings:
    manifest = read_manifest(folder_or_manifest)
    clips, problems = open_clips(manifest)
    companions, missing = open_companions(manifest, clips.values())
    findings = CheckFindings(len(manifest.clips), problems + missing, list(setting_warnings(manifest)))
    heard: dict[str, list[_Heard]] = defaultdict(list)
    first_with_audio: dict[bytes, int] = {}
    for number, clip in track(list(clips.items()), "Checking"):
        entry = manifest.clips[number]
        name = f"{manifest.where(number)}: {entry.file}"
        if entry.sha256 and entry.sha256.lower() != clip.sha256:
            findings.errors.append(f"{name} {_CHANGED}")
        try:
            audio, measures = _listen(clip, entry, name, findings)
        except ClipError as error:
            findings.errors.append(f"{name} {error}")
            continue
        if clip.kind != "attention" or not manifest.settings.condition:  # such checks are clean on purpose
            heard[clip.system].append(measures)
        if (twin := first_with_audio.setdefault(audio, number)) != number:
            findings.errors.append(f"{name} is a duplicate of {manifest.clips[twin].file} (clip {twin}). Replace one.")
    findings.warnings += [*_giveaways(heard), *_gaps(manifest), *_wording(manifest)]
    _check_companions(manifest, companions, list(clips.values()), findings)
    return findings


def _listen(clip: Clip, entry: ClipEntry, name: str, findings: CheckFindings) -> tuple[bytes, _Heard]:
    decoded = decode(clip.path)
    sound = sound_of(decoded)
    speech = sound.centred().speech()
    # Noise goes on to the end of a degraded clip, which would look like speech that was cut off.
    faults = {*entry.source_faults, *([] if entry.degradation else sound.faults())}
    about = f"({clip.system}, sentence {clip.sentence})"  # the recording to fix has that name, and the clip may not
    findings.warnings += [f"{name} {advice} {about}" for fault, advice in _FAULTS.items() if fault in faults]
    seconds = (speech.stop - speech.start) / sound.rate
    syllables = sum("가" <= letter <= "힣" for letter in clip.text)
    if syllables > FASTEST_SPEECH * seconds and "cut off" not in faults:
        findings.warnings.append(f"{name} has {seconds:.1f} s of sound for {syllables} syllables, so may be cut off.")
    channels = decoded.channels.shape[1]
    format_ = f"{decoded.format} {decoded.rate} Hz {'mono' if channels == 1 else f'{channels} channels'}"
    audio = hashlib.sha256(sound.samples.tobytes()).digest()
    return audio, _Heard(name, format_, sound.loudness(), speech.start / sound.rate)


def _check_companions(
    manifest: Manifest, companions: dict[str, dict[str, Clip]], clips: list[Clip], findings: CheckFindings
) -> None:
    for (role, sentence), entry in manifest.companions.items():
        if not (clip := companions.get(sentence, {}).get(role)):
            continue
        name = f"{manifest.path}, {role} of sentence {sentence}: {entry.file}"
        if entry.sha256 and entry.sha256.lower() != clip.sha256:
            findings.errors.append(f"{name} {_CHANGED}")
        try:
            read_sound(clip.path)
        except ClipError as error:
            findings.errors.append(f"{name} {error}")
    references = [of_sentence[REFERENCE] for of_sentence in companions.values() if REFERENCE in of_sentence]
    findings.warnings += trial_kind_of(manifest.settings.test).length_warnings([*clips, *references])


def _giveaways(heard: dict[str, list[_Heard]]) -> Iterator[str]:
    remedy = "That can give a system away; building the study evens it out."
    formats = {system: sorted({clip.format for clip in clips}) for system, clips in heard.items()}
    if len({format_ for found in formats.values() for format_ in found}) > 1:
        examples = {(system, clip.format): clip.name for system, clips in heard.items() for clip in reversed(clips)}
        listed = "; ".join(f"{system} has {kind} ({name.split(', ')[-1]})" for (system, kind), name in examples.items())
        yield f"The clips differ in format or sample rate: {listed}. {remedy}"

    loudness = {system: statistics.median(clip.loudness for clip in clips) for system, clips in heard.items()}
    lead_in = {system: statistics.median(clip.lead_in for clip in clips) for system, clips in heard.items()}
    for what, medians, tolerance, unit in (
        ("loudness", loudness, LOUDNESS_TOLERANCE, "LUFS"),
        ("silence before the speech", lead_in, SILENCE_TOLERANCE, "s"),
    ):
        if medians and max(medians.values()) - min(medians.values()) > tolerance:
            listed = ", ".join(f"{system} {value:.1f} {unit}" for system, value in medians.items())
            yield f"The systems differ in {what}: {listed}. {remedy}"
    for system, clips in heard.items():
        for clip in clips:
            if abs(step := clip.loudness - loudness[system]) > 2 * LOUDNESS_TOLERANCE:
                yield f"{clip.name} differs in loudness from the rest of {system} by {step:+.0f} LU. Level it."


def _gaps(manifest: Manifest) -> Iterator[str]:
    tested = dict.fromkeys(clip.sentence for clip in manifest.clips.values() if clip.kind == "test")
    spoken: dict[str, set[str]] = {name: set() for name in manifest.systems}
    for clip in manifest.clips.values():
        spoken.setdefault(clip.system, set()).add(clip.sentence)
    texts = {clip.sentence: clip.text for clip in manifest.clips.values()}
    for system, sentences in spoken.items():
        if sentences and sentences.isdisjoint(tested):
            continue  # recorded only for practice and attention checks
        if lacking := [f"{sentence} ({texts[sentence][:15]}…)" for sentence in tested if sentence not in sentences]:
            yield (
                f"{system} lacks {len(lacking)} of the {len(tested)} sentences: {some_of(lacking)}. "
                "Systems are compared fairly only on the same sentences."
            )


def _wording(manifest: Manifest) -> Iterator[str]:
    scorer = scorer_for(manifest.settings.readings.as_stored(), manifest.settings.language)
    first_of_sentence: dict[str, int] = {}
    first_of_text: dict[tuple[str, ...], int] = {}
    for number, clip in manifest.clips.items():
        where = manifest.where(number)
        if (first := first_of_sentence.setdefault(clip.sentence, number)) != number:
            if set(clip.variants) != set(manifest.clips[first].variants):
                yield f"{where}: its variants differ from clip {first}'s, so the two are scored unequally."
            continue
        said = (loose(clip.text), clip.words_in("speaker"), clip.words_in("instruction"))
        if (twin := first_of_text.setdefault(said, number)) != number:
            yield f"{where}: clip {twin} has the same words under another id. A listener would remember them."
        yield from (f'{where}: in "{clip.text}", {found.warning}' for found in scorer.ambiguous_numbers(clip.text))
        for entity in clip.entities:
            if loose(entity.text) not in loose(clip.text):
                yield f'{where}: the entity "{entity.text}" is not in "{clip.text}". Correct it.'
