"""Which words each answer had, and which of them were wrong: by a proofreader's marks, or by a dictation's errors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from kolisten.evaluation.scoring.result import Score
from kolisten.evaluation.scoring.vocabulary import Vocabulary, heard_words, split_words
from kolisten.evaluation.stats.columns import is_filled

_ANSWER = ["system", "sentence", "listener"]


@dataclass(frozen=True)
class WordHearings:
    """Few words are wrong, so the others are listed once for each text, and not for each answer."""

    answers: pd.DataFrame  # `system`, `sentence`, `listener`, and the number of its `text`
    words: pd.DataFrame  # each `text`'s different headwords, as `word`, with their `letters`
    wrong: pd.DataFrame  # each `answer` and `word` that was wrong, with the answer's columns and `heard_as`


def word_hearings(rows: pd.DataFrame) -> WordHearings | None:
    """None if no word was wrong. Withheld sentences are left out, since their words would give them away.

    A dictation's words are those of the spelling that it matched, and a proofreader's are those that were shown.
    """
    told = ~rows["withheld"] & (rows["scored"].notna() | is_filled(rows["words"]))
    rows = rows.loc[told, [*_ANSWER, "errors", "scored", "words", "marks", "language"]].reset_index(drop=True)
    if not (erring := (rows["errors"] > 0) | is_filled(rows["marks"])).any():
        return None
    language = rows["language"].iloc[0]
    shown = [score.matched if score else words for score, words in zip(rows["scored"], rows["words"], strict=True)]
    codes, texts = pd.factorize(pd.Series(shown, dtype=object))
    split = [[word.text for word in split_words(text, language)] if isinstance(text, str) else text for text in texts]
    vocabulary = Vocabulary([" ".join(words) for words in split], language)
    headwords = {word: vocabulary.headword(word) for word in {word for words in split for word in words}}

    misheard: dict[tuple[int, str], Mapping[str, str | None]] = {}
    found = []
    for answer, score, marks in rows.loc[erring, ["scored", "marks"]].itertuples():
        key = codes[answer], score.heard if score else str(marks)
        if key not in misheard:
            misheard[key] = (
                _mistyped(score, headwords, vocabulary) if score else _marked(split[key[0]], marks, headwords)
            )
        found += [(answer, word, instead) for word, instead in misheard[key].items()]
    if not found:
        return None
    listed = [(text, headwords[word], len(word)) for text, words in enumerate(split) for word in words]
    words = pd.DataFrame(listed, columns=["text", "word", "letters"]).groupby(["text", "word"], as_index=False).sum()
    answers = rows[_ANSWER].assign(text=codes)
    return WordHearings(
        answers, words, pd.DataFrame(found, columns=["answer", "word", "heard_as"]).join(answers, on="answer")
    )


def _mistyped(score: Score, headwords: Mapping[str, str], vocabulary: Vocabulary) -> dict[str, str]:
    """What was typed for each wrong word. A word whose particle alone is wrong was heard."""
    typed = {headwords[each.word]: vocabulary.headword(each.heard) for each in heard_words(score) if each.wrong}
    return {word: instead for word, instead in typed.items() if instead != word}


def _marked(words: Sequence[str], marks: Sequence[int], headwords: Mapping[str, str]) -> dict[str, None]:
    return dict.fromkeys(headwords[word] for place, word in enumerate(words) if place in marks)
