"""A small copy of the shipped study for trying another listening test."""

import shutil
from pathlib import Path

from kolisten.evaluation.building.configure import configure_study
from kolisten.evaluation.files.text import loose
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.entries import CompanionEntry
from kolisten.evaluation.study.listening_tests import REFERENCE, TESTS
from kolisten.evaluation.study.manifest_file import FORMAT, MANIFEST, read_manifest, with_audio, write_document

_EVERY = 5  # one sentence in so many is used
_SITTING = 10


def demo_study(shipped: Path, test_name: str, data_dir: Path) -> Path:
    """Makes the study under `data_dir`, and gives its folder. It has an id of its own, so its votes stay apart."""
    if not (test := TESTS.get(loose(test_name))):
        raise InputError(f"--test {test_name}: there is no such test. Choose from {', '.join(TESTS)}.")
    manifest, folder = read_manifest(shipped), data_dir / "demos" / test.name
    if (folder / MANIFEST).exists():
        return folder
    sentences = list(dict.fromkeys(clip.sentence for clip in manifest.clips.values()))[::_EVERY]
    clips = [clip for clip in manifest.clips.values() if clip.sentence in sentences]
    draft = folder.with_name(f".{test.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    for name in [*(clip.file for clip in clips), "NOTICE"]:
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(shipped / name, draft / name)

    # No person has recorded these sentences, so the last voice stands in where a test needs a reference.
    stand_in = list(manifest.systems)[-1] if test.needs_reference else ""
    references = [
        CompanionEntry(role=REFERENCE, sentence=c.sentence, file=c.file) for c in clips if c.system == stand_in
    ]
    systems = [system for system in manifest.systems.values() if system.name != stand_in]
    head = {"format": FORMAT, "id": f"{manifest.id}-demo-{test.name}", "title": f"{manifest.title} ({test.title})"}
    write_document(with_audio(head, systems, [c for c in clips if c.system != stand_in], references), draft / MANIFEST)
    configure_study(draft, {"test": test.name, "sitting": _SITTING})
    shutil.rmtree(folder, ignore_errors=True)
    return draft.rename(folder)
