"""Whether a release fixed the words that an earlier one got wrong."""

import numpy as np
import pandas as pd
from scipy import special

from kolisten.evaluation.analysis.results import Results
from kolisten.evaluation.analysis.word_hearings import WordHearings, word_hearings
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.stats.columns import floats
from kolisten.evaluation.stats.standard_errors import ALPHA

_COLUMNS = ["word", "status", "old_heard", "old_wrong", "new_heard", "new_wrong"]
_STATUSES = ["still_wrong", "new", "unchecked", "fixed"]
_PRIOR_HEARINGS = 4  # how far a faulty word's rate of being noticed leans on that of all the faulty words
_MOST_SLIPS = 0.25  # of the hearings of a word that is fixed


def word_changes(results: Results, old: str, new: str) -> pd.DataFrame:
    """Each word that is faulty in either release, with its `status`: still_wrong, new, unchecked or fixed.

    A word is fixed only if different listeners heard it again in the sentences where it was wrong, and it was right
    more often than it would be by chance if nothing had changed.
    """
    known = sorted({*results.measures.index, *results.coverage.index})
    if unknown := [name for name in (old, new) if name not in known]:
        raise InputError(f"No system is called {' or '.join(unknown)}. The systems are: {some_of(known, 20)}.")
    if old == new:
        raise InputError(f"`old` and `new` both name {new}. Give two different systems.")
    before, after = (results.words[results.words["system"] == name].set_index("word") for name in (old, new))
    were, are = before.index[before["faulty"]], after.index[after["faulty"]]
    if (words := were.union(are)).empty or (hearings := word_hearings(results.rows)) is None:
        return pd.DataFrame(columns=_COLUMNS)
    cases = [words.isin(were) & words.isin(are), words.isin(are), ~words.isin(_shown_fixed(hearings, were, old, new))]
    counts = {
        f"{release}_{name}": table[name].reindex(words, fill_value=0).to_numpy(int)
        for release, table in (("old", before), ("new", after))
        for name in ("heard", "wrong")
    }
    place = np.select(cases, range(len(cases)), len(cases))
    changes = pd.DataFrame({"word": words, "status": np.array(_STATUSES)[place], **counts})
    return changes.iloc[np.argsort(place, kind="stable")].reset_index(drop=True)


def _shown_fixed(hearings: WordHearings, faulty: pd.Index, old: str, new: str) -> pd.Index:
    wrong = hearings.wrong
    where = wrong.loc[(wrong["system"] == old) & wrong["word"].isin(faulty), ["word", "sentence"]].drop_duplicates()
    heard = hearings.answers.reset_index(names="answer").merge(where).merge(hearings.words[["text", "word"]])
    heard = heard.merge(wrong[["answer", "word"]].assign(wrong=1), how="left")
    counts = {"heard": ("answer", "size"), "wrong": ("wrong", "count"), "listeners": ("listener", "nunique")}
    before, after = (heard[heard["system"] == name].groupby("word").agg(**counts) for name in (old, new))
    typical = before["wrong"].sum() / (before["heard"].sum() + 1)
    noticed = (before["wrong"] + typical * _PRIOR_HEARINGS) / (before["heard"] + _PRIOR_HEARINGS)
    unchanged = special.bdtr(floats(after["wrong"]), after["heard"].to_numpy(int), floats(noticed.reindex(after.index)))
    fixed = (after["listeners"] > 1) & (unchanged < ALPHA) & (after["wrong"] <= _MOST_SLIPS * after["heard"])
    words: pd.Index = after.index[fixed]
    return words
