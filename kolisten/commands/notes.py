"""The notes that `transcribe`, `probe` and `compare` share."""

from collections.abc import Iterable

from kolisten.progress import note, warn


def note_some(label: str, items: Iterable[str]) -> None:
    from kolisten.evaluation.files.text import some_of

    if distinct := list(dict.fromkeys(items)):
        note(f"{label}: {some_of(distinct)}.")


def note_language(sentences: Iterable[str], declared: str | None, *, of_study: bool = False) -> None:
    from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_doubt

    # A study that was built before languages could be declared says Korean, whatever its sentences are.
    if doubt := language_doubt(sentences, None if of_study and declared == DEFAULT_LANGUAGE else declared):
        warn(f"{doubt}{' For a study, give that flag to `kolisten build`.' * of_study}")
