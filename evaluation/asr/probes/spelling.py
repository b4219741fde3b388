"""Spelling switch: 30분 and 삼십 분 sound alike, so only a recogniser that knows the references can follow them."""

from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import pandas as pd

from kolisten.evaluation.analysis.scored import LONGEST_TEXT
from kolisten.evaluation.asr.probes.numbers import IN_LETTERS, find_numbers, has_digits, heard_at
from kolisten.evaluation.asr.probes.shares import share_of_cases
from kolisten.evaluation.asr.transcripts.annotations import without_tokens
from kolisten.evaluation.asr.transcripts.importing import TRANSCRIPT_ALIASES
from kolisten.evaluation.files import cells
from kolisten.evaluation.files.tables import read_table
from kolisten.evaluation.files.text import loose, one_line
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.folding import Span
from kolisten.evaluation.scoring.scorer import Scorer

_PAIR = ["recogniser", "sentence", "held_out", "reference", "variants", "heard"]
_CASE = [*_PAIR[:3], "spelling", "followed"]
_COLUMNS = {
    "reference": ["ref", "정답", "원문", "문장", "text"],
    "transcript": TRANSCRIPT_ALIASES,
    "recogniser": ["recognizer", "model", "인식기", "모델"],
    "id": ["sentence_id", "번호"],
    "variants": ["허용 표기"],
    "held_out": ["비공개"],
}


@dataclass(frozen=True)
class SpellingSwitch:
    references: dict[str, int]  # numbers in the references, by spelling; empty if the language has only one
    spellings: pd.DataFrame  # by recogniser and the reference's spelling: how often the transcript has the same
    switches: pd.DataFrame  # by recogniser, where both spellings were heard: the lower of its two rates


def spelling_switch(pairs: pd.DataFrame, scorer: Scorer) -> SpellingSwitch:
    """`pairs` has the columns of `_PAIR`."""
    if scorer.language.code not in IN_LETTERS:
        return SpellingSwitch({}, pd.DataFrame(), pd.DataFrame())
    letters, _ = IN_LETTERS[scorer.language.code]
    numbers_in = cache(partial(find_numbers, scorer=scorer))

    def spelling_of(text: str, span: Span) -> str:
        return "digits" if has_digits(text, span) else letters

    cases = []
    for recogniser, sentence, held_out, reference, variants, heard in pairs[_PAIR].to_numpy().tolist():
        numbers = numbers_in(reference, variants)
        steps = scorer.score(reference, heard).alignment if numbers else ()
        for number in numbers:
            if place := heard_at(number, steps):  # a misheard number says nothing about spelling
                spelling = spelling_of(reference, number)
                cases.append((recogniser, sentence, held_out, spelling, spelling_of(heard, place) == spelling))

    references = set(zip(pairs["sentence"], pairs["reference"], pairs["variants"], strict=True))
    written = [spelling_of(text, number) for _, text, variants in references for number in numbers_in(text, variants)]
    spellings = share_of_cases(pd.DataFrame(cases, columns=_CASE), "followed", ["recogniser", "spelling"])
    return SpellingSwitch({way: written.count(way) for way in ("digits", letters)}, spellings, _lowest(spellings))


def _lowest(spellings: pd.DataFrame) -> pd.DataFrame:
    """The lower rate lies between the lower of the two lows and the lower of the two highs."""
    keys = ["recogniser", "part"]
    both = spellings[spellings.duplicated(keys, keep=False)]
    limits = both.groupby(keys)[["rate_low", "rate_high"]].min(skipna=False)
    lowest = both.sort_values("rate", kind="stable").drop_duplicates(keys).drop(columns=list(limits))
    return lowest.join(limits, on=keys).sort_values(keys)


def read_pairs(path: Path) -> pd.DataFrame:
    """A plain table of references and transcripts, as `spelling_switch` takes it."""
    table = read_table(path, _COLUMNS, required=["reference", "transcript"])
    if table.empty:
        raise InputError(f"{path}: the table has a header and no rows.")
    pairs = []
    for number, row in table.to_dict("index").items():
        where = f"{path}, row {number}"
        if not loose(row["reference"]):
            raise InputError(f'{where}: "reference" has no letters. Fill it in or remove the row.')
        if max(len(row.get(name, "")) for name in ("reference", "transcript", "variants")) > LONGEST_TEXT:
            raise InputError(f"{where}: a text is longer than {LONGEST_TEXT:,} characters. Is a closing quote missing?")
        if row.get("recogniser") == "":
            raise InputError(f'{where}: "recogniser" is empty. Fill it in, or remove the column.')
        try:
            held_out = cells.flag(row.get("held_out", ""))
        except ValueError as error:
            raise InputError(f'{where}: "held_out" {error}.') from None
        recogniser, sentence = row.get("recogniser", "transcripts"), row.get("id") or row["reference"]
        texts = (
            one_line(row["reference"]),
            cells.items(row.get("variants", "")),
            one_line(without_tokens(row["transcript"])),
        )
        pairs.append((recogniser, sentence, held_out, *texts))
    return pd.DataFrame(pairs, columns=_PAIR)
