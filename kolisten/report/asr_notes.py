"""The notes that `transcribe`, `probe` and `compare` print on standard error."""

import sys
from collections.abc import Iterable

from kolisten.output import printable


def note(label: str, items: Iterable[str]) -> None:
    from kolisten.evaluation.files.text import some_of

    if distinct := list(dict.fromkeys(items)):
        print(printable([f"note: {label}: {some_of(distinct)}."]), file=sys.stderr)


def note_language(sentences: Iterable[str], declared: str | None, *, of_study: bool = False) -> None:
    from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_doubt

    # A study that was built before languages could be declared says Korean, whatever its sentences are.
    if doubt := language_doubt(sentences, None if of_study and declared == DEFAULT_LANGUAGE else declared):
        print(f"warning: {doubt}{' For a study, give that flag to `kolisten build`.' * of_study}", file=sys.stderr)
