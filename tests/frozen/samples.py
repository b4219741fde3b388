"""What the release stored. See README.md."""

import json
import shutil
from pathlib import Path

FORMAT_1 = Path(__file__).with_name("format-1")
RECEIPTS = json.loads((FORMAT_1 / "receipts.json").read_bytes())


def thaw(folder):
    """Copies the samples, since even reading a database may write beside it."""
    return Path(shutil.copytree(FORMAT_1, folder, dirs_exist_ok=True))


def hub_files():
    hub = FORMAT_1 / "hub"
    return {file.relative_to(hub).as_posix(): file.read_bytes() for file in hub.rglob("*") if file.is_file()}
