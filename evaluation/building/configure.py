"""Changes a study's settings, and makes the clips that the new settings need."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from kolisten.evaluation.building.clips import undoing_on_failure
from kolisten.evaluation.building.companions import surviving_companions, with_derived_companions
from kolisten.evaluation.building.setting_changes import Changed, change_settings
from kolisten.evaluation.building.setting_checks import unmet_needs, with_derived
from kolisten.evaluation.building.spoken_checks import (
    SPEAKER,
    SpokenChecks,
    is_outdated,
    is_spoken_check,
    make_checks,
    plan_checks,
)
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.contents import Contents
from kolisten.evaluation.study.manifest_file import (
    FORMAT,
    Manifest,
    parse_manifest,
    read_manifest,
    with_audio,
    write_document,
)
from kolisten.evaluation.study.settings import Settings

Note = Callable[[str], None]

_OUTDATED = "The spoken checks do not fit the new settings. Give `spoken_checks` again to replace them."


def configure_study(
    study: Path,
    settings: Mapping[str, Any],
    off: Sequence[str] = (),
    *,
    same_question: bool = False,
    is_new: bool = False,
    checks: SpokenChecks | None = None,
    note: Note = lambda _: None,
) -> Settings:
    """Changes all of `settings` or none. Without any, it writes nothing."""
    manifest = read_manifest(study)
    change = partial(change_settings, manifest, off=off, same_question=same_question, is_new=is_new)
    changed = change(settings)
    if settings.get("condition") and changed.settings.condition != manifest.settings.condition:
        raise InputError("A study's `condition` is in its clips, so it cannot change. Build them into a new folder.")
    if checks and checks.count and not changed.settings.attention:
        changed = change({**settings, "attention": {}})
    if settings or off or checks or same_question:
        with undoing_on_failure(manifest.path.parent):
            _write(manifest, changed, checks, note)
    for line in changed.notes:
        note(line)
    return changed.settings


def _write(manifest: Manifest, changed: Changed, checks: SpokenChecks | None, note: Note) -> None:
    folder, old, settings = manifest.path.parent, list(manifest.clips.values()), changed.settings
    clips = [clip for clip in old if not (is_spoken_check(clip) if checks else is_outdated(clip, settings))]
    jobs = plan_checks(checks, settings) if checks else []
    kept = surviving_companions(manifest, {clip.sentence for clip in clips})
    contents = with_derived(settings, Contents([*clips, *(job.entry() for job in jobs)], kept))
    if needs := list(unmet_needs(settings, contents)):
        hint = [_OUTDATED] if clips != old and not checks else []
        raise InputError(*(f"{manifest.path}: {need}" for need in needs), *hint, "Nothing was changed.")
    document = {"format": FORMAT, **changed.document}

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
            note(_OUTDATED)
        document = with_audio(document, systems, clips, with_derived_companions(settings, clips, kept, folder))
    write_document(document, manifest.path)
