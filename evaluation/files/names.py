"""Users' names as the names of files."""

import hashlib
import re

from kolisten.evaluation.files.text import nfc

LONGEST_FILE_NAME = 50  # characters, of up to four bytes each


def tidy_name(name: str, joint: str = "-") -> str:
    """Only letters, digits and _ . + - are kept, so two names may come out alike."""
    return re.sub(r"[^\w.+-]+", joint, nfc(name))[:LONGEST_FILE_NAME].strip(".")


def file_name(name: str) -> str:
    """Safe on every file system, even one that ignores case. A name that had to change gains a short hash."""
    safe = tidy_name(name.lower(), "_")
    return safe if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
