"""Changes a study's settings, and makes the clips that the new settings need."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from kolisten.evaluation.building.companions import surviving_companions, with_derived_companions
from kolisten.evaluation.building.setting_forms import with_native_question
from kolisten.evaluation.building.spoken_checks import (
    SPEAKER,
    SpokenChecks,
    is_outdated,
    is_spoken_check,
    make_checks,
    plan_checks,
)
from kolisten.evaluation.files.text import loose
from kolisten.evaluation.problems import InputError, explain
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE
from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.evaluation.study.manifest_file import (
    FORMAT,
    Manifest,
    parse_manifest,
    read_manifest,
    with_audio,
    write_document,
)
from kolisten.evaluation.study.needs import Contents, unmet_needs
from kolisten.evaluation.study.settings import Settings

Note = Callable[[str], None]

# These describe the answers of one test, so another test starts without them.
_OF_ONE_TEST = ("scale", "scales", "ask", "labels", "dictation", "margins")


def configure_study(
    study: Path,
    changes: dict[str, Any],
    off: Sequence[str] = (),
    checks: SpokenChecks | None = None,
    note: Note = lambda _: None,
) -> Settings:
    """Sets `changes`, keyed by paths such as "attention.rate", once the settings in `off` are back at their defaults.

    The settings as they stand need not be valid, or a wrong one could never be put right.
    """
    manifest = read_manifest(study)
    written = manifest.document.get("settings") or {}
    if not isinstance(written, dict):
        raise InputError(*manifest.problems)
    known = {loose(name) for name in (*Settings.model_fields, *written)}
    if unknown := [name for name in off if loose(name) not in known]:
        names = ", ".join(name.replace("_", "-") for name in Settings.model_fields)
        raise InputError(f"--off {unknown[0]}: there is no such setting. Choose from {names}.")
    before = Settings.tidy(written)
    outdated = _of_the_earlier_test(before, changes.get("test", "dictation" if "test" in map(loose, off) else None))
    fields = {name: value for name, value in before.items() if loose(name) not in map(loose, [*off, *outdated])}
    if isinstance(fields.get("consent"), str):
        fields["consent"] = {"ko": fields["consent"]}
    for path, value in changes.items():
        _set(fields, path.split(".", 2), value)
    if "consent.en" in changes and "ko" not in fields["consent"]:
        raise InputError("--consent-en is the English version of a consent text. Give the Korean with --consent.")

    if checks and checks.count:
        fields.setdefault("attention", {})
    # A language that is no language is explained below, with the other faults.
    with suppress(InputError):
        asked_in = DEFAULT_LANGUAGE if "questions" in changes else before.get("language", DEFAULT_LANGUAGE)
        fields = with_native_question(fields, str(asked_in), str(fields.get("language", DEFAULT_LANGUAGE)))

    try:
        settings = Settings.model_validate(fields)
    except ValidationError as error:
        raise InputError(*explain(error, f"{manifest.path}, settings")) from None
    if changes or off or checks:
        _write(manifest, settings, fields, checks, note)
    if dropped := [name for name in outdated if name not in fields]:
        note(f"These settings belonged to the earlier test, and are back at their defaults: {', '.join(dropped)}.")
    return settings


def _of_the_earlier_test(fields: dict[str, Any], new_test: str | None) -> list[str]:
    if not (test := TESTS.get(loose(new_test or ""))) or test.name == loose(str(fields.get("test", "dictation"))):
        return []
    return [name for name in fields if name in _OF_ONE_TEST or (name == "baseline" and test.trial != "comparison")]


def _write(
    manifest: Manifest, settings: Settings, fields: dict[str, Any], checks: SpokenChecks | None, note: Note
) -> None:
    folder, old = manifest.path.parent, list(manifest.clips.values())
    clips = [clip for clip in old if not (is_spoken_check(clip) if checks else is_outdated(clip, settings))]
    jobs = plan_checks(checks, settings) if checks else []
    kept = surviving_companions(manifest, {clip.sentence for clip in clips})
    contents = Contents([*clips, *(job.entry() for job in jobs)], kept).with_derived(settings)
    outdated = "The spoken checks do not fit the new settings. Give --spoken-checks again to replace them."
    if needs := list(unmet_needs(settings, contents)):
        hint = [outdated] if clips != old and not checks else []
        raise InputError(*(f"{manifest.path}: {need}" for need in needs), *hint, "Nothing was changed.")
    if settings.attention:  # a rule of exclusion is declared whole, so that a later default cannot change it
        fields["attention"] = settings.attention.model_dump()
    if "language" in fields:
        fields["language"] = settings.language
    document = {"format": FORMAT, **manifest.document, "settings": fields}

    if jobs or clips != old or contents.companions != set(manifest.companions):
        # The entries are written afresh, so one that could not be read would be lost.
        if faults := parse_manifest(json.dumps(document), manifest.path).problems:
            raise InputError(*faults, "Nothing was changed.")
        speaking = {clip.system for clip in clips}
        systems = [system for name, system in manifest.systems.items() if name != SPEAKER or name in speaking]
        if jobs:
            speaker, spoken = make_checks(jobs, clips, folder)
            systems, clips = [*systems, speaker], clips + spoken
            note(f"Listen to the new checks in {(folder / spoken[0].file).parent}: an honest listener must pass them.")
        elif clips != old and not checks:
            note(outdated)
        document = with_audio(document, systems, clips, with_derived_companions(settings, clips, kept, folder))
    write_document(document, manifest.path)


def _set(fields: dict[str, Any], path: list[str], value: Any) -> None:
    for name in path[:-1]:
        if not isinstance(fields.get(name), dict):
            fields[name] = {}
        fields = fields[name]
    for name in [name for name in fields if name.casefold() == path[-1].casefold() and name != path[-1]]:
        del fields[name]
    fields[path[-1]] = value
