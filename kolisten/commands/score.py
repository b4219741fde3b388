"""`kolisten score`"""

from typing import TYPE_CHECKING, Annotated

import typer

from evaluation.problems import InputError

if TYPE_CHECKING:
    from evaluation.scoring.result import Score

LONGEST_SPELLING, LONGEST_ANSWER = 1000, 3000  # characters, as in a study
_MARKS = {"equal": "", "substitute": "S", "delete": "D", "insert": "I"}
_LABEL_WIDTH, _CELL_WIDTH = 11, 3


def score(
    reference: Annotated[str, typer.Argument(help="The sentence that was spoken.")],
    heard: Annotated[str, typer.Argument(help="What was typed. Put `--` before texts that start with a minus.")],
    variant: Annotated[list[str] | None, typer.Option(help="Another accepted spelling. May be repeated.")] = None,
    study: Annotated[str | None, typer.Option(help="Use this study's own counters, units and letters.")] = None,
) -> None:
    """Score one answer, and show its alignment with the reference."""
    import shutil

    from evaluation.scoring.scorer import Scorer

    variants = variant or []
    for name, texts, limit in (
        ("REFERENCE", [reference], LONGEST_SPELLING),
        ("A variant", variants, LONGEST_SPELLING),
        ("HEARD", [heard], LONGEST_ANSWER),
    ):
        if any(len(text) > limit for text in texts):
            raise InputError(f"{name} is longer than {limit:,} characters. Score it a sentence at a time.")
    readings = None
    if study:
        from evaluation.study.manifest import load_study
        from kolisten.environment import Environment

        readings = load_study(Environment.read().study_folder(study)).settings.readings
    scorer = Scorer(readings)
    result = scorer.score(reference, heard, variants)
    if not result.length:
        raise InputError("REFERENCE has nothing to be said. Give the sentence that was spoken, in quotes.")

    print(*_rate_lines(result), "", sep="\n")
    print(*_alignment_lines(result, shutil.get_terminal_size().columns), sep="\n")
    print(f"S substituted: {result.substitutions}. D deleted: {result.deletions}. I inserted: {result.insertions}.")
    if result.matched != reference:
        print(f"Aligned with variant {variants.index(result.matched) + 1}.")
    for number in scorer.ambiguous_numbers(result.matched):
        print(number.warning)
    print(f"Scorer: {scorer.signature}")


def _rate_lines(result: "Score") -> list[str]:
    rows = [
        ("cer", result.cer, result.errors, result.length, "what the texts say"),
        ("cer_variants", result.cer_variants, result.variant_errors, result.raw_length, "as written, with variants"),
        ("cer_raw", result.cer_raw, result.raw_errors, result.raw_length, "as written"),
        ("sound", result.sound_error_rate, result.sound_errors, result.sound_length, "jamo after sound rules"),
        ("wer", result.wer, result.word_errors, result.word_length, "words"),
    ]
    lines = [
        f"{name:<13}{rate:>7.4f}  {f'{round(errors, 2):g}/{length}':<9}{meaning}"
        for name, rate, errors, length, meaning in rows
    ]
    return [*lines, f"{'crr':<13}{result.crr:>7.4f}  {'':<9}recognition rate, 1 - cer"]


def _alignment_lines(result: "Score", columns: int) -> list[str]:
    from rich.cells import set_cell_size

    steps, per_line = result.alignment, max(1, (columns - _LABEL_WIDTH) // _CELL_WIDTH)
    lines = []
    for start in range(0, len(steps), per_line):
        cells = [
            (step.reference or "*", step.heard or "*", _MARKS[step.op]) for step in steps[start : start + per_line]
        ]
        for label, row in zip(("reference", "heard", ""), zip(*cells, strict=True), strict=True):
            shown = (set_cell_size(cell if cell.isprintable() else "?", _CELL_WIDTH) for cell in row)
            lines.append(f"{label:<{_LABEL_WIDTH}}{''.join(shown)}".rstrip())
    return lines
