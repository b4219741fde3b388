"""Makes a sentence's id the same for one text in every system, and different for different texts."""

import re

import pandas as pd
from rapidfuzz import fuzz

from kolisten.evaluation.scoring.leaderboard import normalise, reference_hash
from kolisten.evaluation.votes.importers import scores
from kolisten.evaluation.votes.importers.sheet import Sheet

_ONE_SENTENCE = 70  # per cent of likeness, above which two texts are taken for spellings of one


def with_true_sentences(sheet: Sheet) -> Sheet:
    has_texts = scores.has_texts(sheet)
    if not sheet.has("sentence"):
        return _by_text(sheet, "there are no ids of sentences") if has_texts else sheet
    if has_texts and (name := _id_of_several_texts(sheet)):
        return _by_text(sheet, f'the id "{name[:40]}" has several texts')
    if not sheet.has("system") or sheet.text("system").nunique() < 2 or _are_shared(sheet, sheet.text("sentence")):
        return sheet
    if has_texts and _are_shared(sheet, sheet.text("reference")):
        return _by_text(sheet, "no id of a sentence is in two systems")
    ids = sheet.text("sentence")
    bare = pd.Series(list(map(_without, ids, sheet.text("system"))), ids.index, dtype="str")
    if (bare != ids).mean() > 0.5 and _are_shared(sheet, bare):
        sheet.tell(f"the ids of sentences hold the system's name, so {ids.iloc[0]} is read as {bare.iloc[0]}.")
        return sheet.holding(sheet.table.assign(sentence=bare.array))
    if ids.nunique() > sheet.text("system").nunique():
        sheet.tell("no sentence is in two systems. If that column holds the names of clips, declare it as clip.")
    return sheet


def _by_text(sheet: Sheet, reason: str) -> Sheet:
    """The id is a hash, because ids are published even where their texts are not."""
    sheet.tell(f"{reason}, so each different reference counts as one sentence.")
    texts = sheet.text("reference")
    ids = texts.map({text: text and reference_hash(normalise(text))[:10] for text in texts.unique()}).astype("str")
    if sheet.has("sentence"):
        # A vote without dictation has no text, and belongs to the sentence that its id has elsewhere.
        given = sheet.text("sentence")
        known = dict(zip(given[texts != ""], ids[texts != ""], strict=True))
        ids = pd.Series([own or known.get(name, name) for own, name in zip(ids, given, strict=True)], dtype="str")
    return sheet.holding(sheet.table.assign(sentence=ids.array))


def _id_of_several_texts(sheet: Sheet) -> str:
    first: dict[str, str] = {}
    for name, text in dict.fromkeys(zip(sheet.text("sentence"), sheet.text("reference"), strict=True)):
        if name and text and fuzz.ratio(first.setdefault(name, text), text, processor=normalise) < _ONE_SENTENCE:
            return name
    return ""


def _are_shared(sheet: Sheet, sentences: "pd.Series[str]") -> bool:
    systems = sheet.text("system").groupby(sentences.to_numpy()).nunique()
    return bool((systems.drop("", errors="ignore") > 1).any())


def _without(sentence: str, system: str) -> str:
    return re.sub(rf"(?i)[\W_]*{re.escape(system)}[\W_]*", "_", sentence, count=1).strip("_") or sentence
