"""Copies of a study that have an id of their own, so that their votes stay apart: a second test, and the demos."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kolisten.evaluation.building.companions import require_file
from kolisten.evaluation.building.configure import configure_study
from kolisten.evaluation.files.streams import replacing_files
from kolisten.evaluation.files.text import loose
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.sound.clip_files import ClipFiles
from kolisten.evaluation.study.entries import ClipEntry, CompanionEntry
from kolisten.evaluation.study.listening_tests import REFERENCE, TESTS
from kolisten.evaluation.study.manifest_file import (
    FORMAT,
    Manifest,
    made_up_id,
    read_manifest,
    with_audio,
    write_document,
)
from kolisten.evaluation.study.model import MANIFEST, extra_files

_EVERY = 5  # a demo uses one sentence in so many
_SITTING = 10


@contextmanager
def copying_study(study: Path, out: Path) -> Iterator[Path]:
    """Gives the copy as a draft, to configure. It appears in `out` only if that succeeds."""
    manifest = read_manifest(study)
    if manifest.problems:
        raise InputError(*manifest.problems)
    if out.is_file() or (out.is_dir() and any(out.iterdir())):
        raise InputError(f"{out} is there already. Name a new folder with `out`.")
    try:
        with replacing_files(out) as draft:
            _copy_files(manifest, [*manifest.clips.values(), *manifest.companions.values()], draft)
            own_id = made_up_id(out, manifest.id, manifest.text, out.resolve().as_uri())
            write_document(manifest.document | {"id": own_id}, draft / MANIFEST)
            try:
                yield draft
            except InputError as error:
                raise InputError(*(line.replace(str(draft), str(out)) for line in error.problems)) from None
    finally:
        with suppress(OSError):
            out.rmdir()  # only if it is empty


def _copy_files(manifest: Manifest, entries: Iterable[ClipEntry | CompanionEntry], out: Path) -> None:
    folder = manifest.path.parent.resolve()
    files = ClipFiles(folder)
    audio = {require_file(files, entry) for entry in entries}
    for file in (*audio, *extra_files(folder)):
        (out / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, out / file.relative_to(folder))


def demo_study(shipped: Path, test_name: str, data_dir: Path) -> Path:
    """Makes a small copy of the shipped study under `data_dir` for trying a test, and gives its folder."""
    if not (test := TESTS.get(loose(test_name))):
        raise InputError(f"`test={test_name!r}`: there is no such test. Choose from {', '.join(TESTS)}.")
    manifest, folder = read_manifest(shipped), data_dir / "demos" / test.name
    if (folder / MANIFEST).exists():
        return folder
    sentences = list(dict.fromkeys(clip.sentence for clip in manifest.clips.values()))[::_EVERY]
    clips = [clip for clip in manifest.clips.values() if clip.sentence in sentences]
    # No person has recorded these sentences, so the last voice stands in where a test needs a reference.
    stand_in = list(manifest.systems)[-1] if test.needs_reference else ""
    references = [
        CompanionEntry(role=REFERENCE, sentence=c.sentence, file=c.file) for c in clips if c.system == stand_in
    ]
    systems = [system for system in manifest.systems.values() if system.name != stand_in]
    head = {"format": FORMAT, "id": f"{manifest.id}-demo-{test.name}", "title": f"{manifest.title} ({test.title})"}
    document = with_audio(head, systems, [clip for clip in clips if clip.system != stand_in], references)
    with replacing_files(folder) as draft:
        _copy_files(manifest, clips, draft)
        write_document(document, draft / MANIFEST)
        configure_study(draft, {"test": test.name, "sitting": _SITTING})
    return folder
