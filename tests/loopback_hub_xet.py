"""The loopback Hub's storage for large files: folders to which the real Xet client uploads."""

import shutil
import struct
import time
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

_ENTRY_BYTES = 48
_HAS_VERIFICATION, _HAS_SHA256 = 1 << 31, 1 << 30


class XetStorage:
    def __init__(self):
        self._root = TemporaryDirectory(prefix="loopback-xet-", ignore_cleanup_errors=True)
        self._unread, self._contents = [], {}
        self.cache = f"{self._root.name}/client"  # for a client in this process, which also keeps its logs there

    def close(self):
        self._root.cleanup()

    def grant(self):
        """The reply to a request for a write token. Each gets a new folder, since a client locks the one it uses."""
        self._unread.append(Path(mkdtemp(dir=self._root.name)))
        return {"casUrl": f"local://{self._unread[-1]}", "accessToken": "xet", "exp": int(time.time()) + 3600}

    def read(self, sha256):
        while sha256 not in self._contents:
            self._contents |= _files_in(self._unread.pop())
        return self._contents[sha256]


def _files_in(folder):
    import hf_xet

    copy = shutil.copytree(folder, f"{folder}-copy", ignore=shutil.ignore_patterns("shard-*"))
    group = hf_xet.XetSession().new_download_stream_group(endpoint=f"local://{copy}")
    return {
        sha256: b"".join(group.download_stream(hf_xet.XetFileInfo(xet_hash, size)))
        for index in Path(copy).glob("xet/xorbs/shards/*.mdb")
        for sha256, xet_hash, size in _listed_in(index.read_bytes())
    }


def _listed_in(index):
    """A commit names a file by its SHA-256, and only Xet's index of an upload relates that to Xet's own hash."""
    entries = (index[at : at + _ENTRY_BYTES] for at in range(_ENTRY_BYTES, len(index), _ENTRY_BYTES))
    while (header := next(entries))[:32] != b"\xff" * 32:
        flags, segments = struct.unpack_from("<II", header, 32)
        size = sum(struct.unpack_from("<I", next(entries), 36)[0] for _ in range(segments))
        for _ in range(segments if flags & _HAS_VERIFICATION else 0):
            next(entries)
        if flags & _HAS_SHA256:
            yield _hex(next(entries)), _hex(header), size


def _hex(entry):
    return "".join(f"{word:016x}" for word in struct.unpack_from("<4Q", entry))
