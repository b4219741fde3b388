import errno

import pytest

from kolisten.evaluation.files.streams import replacing, replacing_files
from kolisten.evaluation.problems import InputError


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_a_full_disk_leaves_the_earlier_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(InputError, match="a: the disk is full"), replacing(tmp_path / "a") as draft:
        draft.write_text("ne")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert files_in(tmp_path) == {"a": "old"}


def test_files_are_replaced_all_together_or_not_at_all(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match="the disk is full"), replacing_files(tmp_path) as drafts:
        (drafts / "a").write_text("new")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert files_in(tmp_path) == {"a": "old", "b": "old"}
    with replacing_files(tmp_path) as drafts:
        (drafts / "a").write_text("new")
        (drafts / "inner").mkdir()
        (drafts / "inner" / "c").write_text("new")
    assert files_in(tmp_path) == {"a": "new", "b": "old", "inner/c": "new"}
