"""`kolisten score`"""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from kolisten.evaluation.problems import InputError
from kolisten.flags import as_flags

if TYPE_CHECKING:
    from kolisten.evaluation.scoring.language import Language
    from kolisten.evaluation.scoring.result import Score
    from kolisten.evaluation.scoring.scorer import Scorer

LONGEST_SPELLING, LONGEST_ANSWER = 1000, 3000  # characters, as in a study
_MARKS = {"equal": "", "substitute": "S", "delete": "D", "insert": "I"}
_LABELS = ("reference", "heard", "")
_LABEL_WIDTH, _NARROWEST_CELL = 11, 3


def score(
    reference: Annotated[str, typer.Argument(help="The sentence that was spoken.")],
    heard: Annotated[str, typer.Argument(help="What was typed. Put `--` before texts that start with a minus.")],
    variant: Annotated[list[str] | None, typer.Option(help="Another accepted spelling. May be repeated.")] = None,
    study: Annotated[str | None, typer.Option(help="Use this study's language, counters, units and letters.")] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="The texts' language, such as en or ja. The default is Korean.")
    ] = None,
) -> None:
    """Score one answer, and show its alignment with the reference."""
    import shutil

    from kolisten.evaluation.scoring.languages import language_doubt

    variants = variant or []
    for name, texts, limit in (
        ("REFERENCE", [reference], LONGEST_SPELLING),
        ("A variant", variants, LONGEST_SPELLING),
        ("HEARD", [heard], LONGEST_ANSWER),
    ):
        if any(len(text) > limit for text in texts):
            raise InputError(f"{name} is longer than {limit:,} characters. Score it a sentence at a time.")
    scorer = _scorer(study, language)
    result = scorer.score(reference, heard, variants)
    if not result.length:
        raise InputError("REFERENCE has nothing to be said. Give the sentence that was spoken, in quotes.")
    if doubt := language_doubt([reference], scorer.language.code if study else language):
        print(as_flags(doubt), file=sys.stderr)

    by_words = scorer.language.leads_with == "wer"
    steps = result.word_alignment if by_words else [step[:3] for step in result.alignment]
    cells = [(said or "*", typed or "*", _MARKS[op]) for op, said, typed in steps]
    substituted, deleted, inserted = (sum(cell[2] == mark for cell in cells) for mark in "SDI")
    print(*_rate_lines(result, scorer.language), "", sep="\n")
    print(*_alignment_lines(cells, shutil.get_terminal_size().columns), sep="\n")
    print(f"S substituted: {substituted}. D deleted: {deleted}. I inserted: {inserted}.")
    if result.matched != reference:
        print(f"Aligned with variant {variants.index(result.matched) + 1}.")
    for number in scorer.ambiguous_numbers(result.matched):
        print(as_flags(number.warning))
    if not scorer.language.by_spoken_form:
        print(scorer.language.comparison.en)
    print(f"Scorer: {scorer.signature}")


def _scorer(study: str | None, language: str | None) -> "Scorer":
    from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE, language_for, scorer_for

    if not study:
        return scorer_for(language=DEFAULT_LANGUAGE if language is None else language)
    from kolisten.environment import Environment
    from kolisten.evaluation.building.loading import load_study

    settings = load_study(Environment.read().study_folder(study)).settings
    scorer = scorer_for(settings.readings.as_stored(), settings.language)
    if language is not None and language_for(language).code != scorer.language.code:
        raise InputError(f"{study} is a study in {scorer.language.name.en}. Leave out --language or --study.")
    return scorer


def _rate_lines(result: "Score", language: "Language") -> list[str]:
    compared = "what the texts say" if language.by_spoken_form else "letters, marks and digits"
    rows = [
        ("cer", result.cer, result.errors, result.length, compared),
        ("cer_variants", result.cer_variants, result.variant_errors, result.raw_length, "as written, with variants"),
        ("cer_raw", result.cer_raw, result.raw_errors, result.raw_length, "as written"),
    ]
    if language.has_sounds:
        sounds = result.sound_errors, result.sound_length
        rows.append(("sound", result.sound_error_rate, *sounds, "jamo after sound rules"))
    if language.has_words:
        rows.append(("wer", result.wer, result.word_errors, result.word_length, "words"))
    rows.sort(key=lambda row: row[0] != language.leads_with)
    lines = [
        f"{name:<13}{rate:>7.4f}  {f'{round(errors, 2):g}/{length}':<9}{meaning}"
        for name, rate, errors, length, meaning in rows
    ]
    return [*lines, f"{'crr':<13}{result.crr:>7.4f}  {'':<9}recognition rate, 1 - cer"]


def _alignment_lines(cells: list[tuple[str, str, str]], columns: int) -> Iterator[str]:
    """Three rows (the reference, the answer and the marks), wrapped to the terminal's width."""
    from rich.cells import cell_len, set_cell_size

    blocks: list[list[str]] = []
    for cell in cells:
        texts = [text if text.isprintable() else "?" for text in cell]
        width = max(_NARROWEST_CELL, *(cell_len(text) + 1 for text in texts))
        if not blocks or cell_len(blocks[-1][-1]) + width > columns:
            blocks.append([label.ljust(_LABEL_WIDTH) for label in _LABELS])
        blocks[-1] = [row + set_cell_size(text, width) for row, text in zip(blocks[-1], texts, strict=True)]
    return (row.rstrip() for block in blocks for row in block)
