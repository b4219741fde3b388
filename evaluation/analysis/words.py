"""Which words a voice gets wrong, from proofreaders' marks or from dictations, and whether a release fixed them."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from kolisten.evaluation.problems import InputError
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE
from kolisten.evaluation.scoring.vocabulary import Vocabulary, heard_words, split_words
from kolisten.evaluation.stats.columns import Floats, floats, is_filled
from kolisten.evaluation.stats.differences import benjamini_hochberg
from kolisten.evaluation.stats.standard_errors import ALPHA

if TYPE_CHECKING:
    from kolisten.evaluation.analysis.results import Results

FALSE_DISCOVERY_RATE = 0.05
MOST_HEARD_AS = 5
_WORD, _IN_CLIP = ["system", "word"], ["system", "word", "sentence"]
_COLUMNS = [*_WORD, "heard", "wrong", "faulty", "listeners", "heard_as", "sentences"]
_CHANGE_COLUMNS = ["word", "status", "old_heard", "old_wrong", "new_heard", "new_wrong"]
_STATUSES = ["still_wrong", "new", "unchecked", "fixed"]
# A listener's slips per letter lean on everyone's, and those on a usual rate, as if seen in so many letters.
_USUAL_SLIPS, _PRIOR_LETTERS = 0.002, 200
_HARD_WORD = 2  # times the usual slips; some words are harder to type than others, which many hearings would show
_PRIOR_HEARINGS = 4  # how far a faulty word's rate of being noticed leans on that of all the faulty words


@dataclass(frozen=True)
class _Hearings:
    answers: pd.DataFrame  # `system`, `sentence`, `listener` and the number of its `text`
    words: pd.DataFrame  # each `text`'s different words, with their `letters`
    wrong: pd.DataFrame  # for each answer and word that was wrong: the answer's columns, `word`, `letters`, `heard_as`


def words_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Each system's words that were wrong in any system, the faulty ones first. None is of a withheld sentence.

    `heard` and `wrong` count answers, and `listeners` those who had it wrong. `heard_as` has what was typed in its
    place, with counts, and `sentences` the sentences in which it was wrong, the worst first.
    """
    hearings = _hearings(rows)
    return _judged(hearings, _by_clip(hearings)) if len(hearings.wrong) else pd.DataFrame(columns=_COLUMNS)


def word_changes(results: "Results", old: str, new: str) -> pd.DataFrame:
    """Each word that is faulty in either release, with its `status`: still_wrong, new, unchecked or fixed.

    A word is fixed only if different listeners heard it again in the sentences where it was wrong, and it was right
    more often than it would be by chance if nothing had changed.
    """
    known = [*results.measures.index, *results.coverage.index]
    if unknown := [name for name in (old, new) if name not in known]:
        raise InputError(
            f"No system is called {' or '.join(unknown)}. The systems are: {', '.join(sorted(set(known)))}."
        )
    if old == new:
        raise InputError(f"`old` and `new` both name {new}. Give two different systems.")
    before, after = (results.words[results.words["system"] == name].set_index("word") for name in (old, new))
    were, are = (table.index[table["faulty"].astype(bool)] for table in (before, after))
    if (words := were.union(are)).empty:
        return pd.DataFrame(columns=_CHANGE_COLUMNS)
    fixed = _shown_fixed(_hearings(results.rows), were, old, new)
    cases = [words.isin(were) & words.isin(are), words.isin(are), ~words.isin(fixed)]
    counts = {
        f"{release}_{name}": table[name].reindex(words, fill_value=0).to_numpy(int)
        for release, table in (("old", before), ("new", after))
        for name in ("heard", "wrong")
    }
    changes = pd.DataFrame({"word": words, "status": np.select(cases, _STATUSES[:3], _STATUSES[3]), **counts})
    return changes.sort_values(
        "status", key=lambda status: status.map(_STATUSES.index), kind="stable", ignore_index=True
    )


def _hearings(rows: pd.DataFrame) -> _Hearings:
    """A dictation's words are those of the spelling that it matched, and a proofreader's are those that were shown."""
    told = ~rows["withheld"] & (rows["scored"].notna() | (rows["fault"].notna() & is_filled(rows["words"])))
    rows = rows.loc[
        told, ["system", "sentence", "listener", "reference", "heard", "scored", "words", "marks", "language"]
    ]
    language = rows["language"].iloc[0] if len(rows) else DEFAULT_LANGUAGE
    shown = [score.matched if score else words for score, words in zip(rows["scored"], rows["words"], strict=True)]
    codes, texts = pd.factorize(pd.Series(shown, dtype=object))
    split = [[word.text for word in split_words(text, language)] if isinstance(text, str) else text for text in texts]
    vocabulary = Vocabulary([" ".join(words) for words in split], language)
    headword = {word: vocabulary.headword(word.strip()) for word in {word for words in split for word in words}}
    listed = [(text, headword[word], len(word.strip())) for text, words in enumerate(split) for word in words]
    words = pd.DataFrame(listed, columns=["text", "word", "letters"]).groupby(["text", "word"], as_index=False).sum()

    answers = rows[["system", "sentence", "listener"]].assign(text=codes).reset_index(drop=True)
    misheard: dict[tuple[int, str], dict[str, str]] = {}
    found = []
    for place, (text, heard, score, marks) in enumerate(
        zip(codes, *(rows[name].tolist() for name in ("heard", "scored", "marks")), strict=True)
    ):
        if score and score.errors and (text, heard) not in misheard:
            typed = (
                (headword[each.word], vocabulary.headword(each.heard)) for each in heard_words(score) if each.wrong
            )
            misheard[text, heard] = {
                word: instead for word, instead in typed if instead != word
            }  # not a particle alone
        wrong = (
            misheard.get((text, heard), {})
            if score
            else {headword[split[text][mark]]: None for mark in marks if 0 <= mark < len(split[text])}
        )
        found += [(place, word, instead) for word, instead in wrong.items()]
    slips = pd.DataFrame(found, columns=["answer", "word", "heard_as"]).astype({"answer": int})
    return _Hearings(answers, words, slips.join(answers, on="answer").merge(words) if found else slips)


def _by_clip(hearings: _Hearings) -> pd.DataFrame:
    """By system, word and sentence: `heard`, `wrong`, its `listeners`, and the errors that slips would explain."""
    answers, words, wrong = hearings.answers, hearings.words, hearings.wrong

    def summed(values: "pd.Series[float]") -> pd.DataFrame:
        texts = values.rename("sum").groupby([answers[name] for name in ("system", "sentence", "text")]).sum()
        return texts.reset_index().merge(words[words["word"].isin(wrong["word"])])

    clips = summed(pd.Series(1.0, answers.index)).groupby(_IN_CLIP)[["sum"]].sum().rename(columns={"sum": "heard"})
    clips = clips.join(wrong.groupby(_IN_CLIP)["listener"].agg(wrong="size", listeners="nunique")).fillna(0).astype(int)

    # A word that most listeners got wrong is probably the voice's doing, so it says nothing of their slips.
    pooled = clips.groupby(_WORD).transform("sum")
    shared = ((clips["wrong"] > 1) & (2 * clips["wrong"] >= clips["heard"])) | (
        (pooled["wrong"] > 1) & (2 * pooled["wrong"] >= pooled["heard"])
    )
    lone = wrong[~wrong.join(shared.rename("shared"), on=_IN_CLIP)["shared"]]
    own = answers.assign(
        letters=answers["text"].map(words.groupby("text")["letters"].sum()),
        slips=np.bincount(lone["answer"], minlength=len(answers)),
    )
    usual: pd.Series[float] | float = _USUAL_SLIPS
    for by in (["system"], ["system", "listener"]):
        sums = own.groupby(by)[["slips", "letters"]].transform("sum")
        usual = (sums["slips"] + usual * _PRIOR_LETTERS) / (sums["letters"] + _PRIOR_LETTERS)
    expected = summed(pd.Series(usual))
    return clips.assign(
        expected=(expected["sum"] * expected["letters"]).groupby([expected[name] for name in _IN_CLIP]).sum()
    )


def _judged(hearings: _Hearings, clips: pd.DataFrame) -> pd.DataFrame:
    """A word is tested over all its sentences, and in each alone, against its listeners' usual slips."""
    table = clips.groupby(_WORD)[["heard", "wrong", "expected"]].sum()
    # No listener counts for more than the next one does, so one person's habit of spelling makes no fault.
    each = hearings.wrong.groupby([*_WORD, "listener"]).size().sort_values(ascending=False)
    place = each.groupby(_WORD).cumcount()
    second = each[place == 1].droplevel("listener").reindex(table.index, fill_value=0)
    agreed = each[place > 0].groupby(_WORD).sum().reindex(table.index, fill_value=0) + second
    pooled = _at_least(floats(agreed), floats(table["heard"]), _HARD_WORD * floats(table["expected"]))

    by_most = floats(clips["listeners"].where((clips["listeners"] > 1) & (2 * clips["wrong"] >= clips["heard"]), 0))
    alone = pd.Series(_at_least(by_most, floats(clips["heard"]), floats(clips["expected"])), clips.index)
    tests = (clips["heard"] > 1).groupby(_WORD).sum().clip(lower=1)
    p = pd.Series(2 * np.minimum(pooled, floats(alone.groupby(_WORD).min() * tests)), table.index)
    tested = _words_heard_twice(hearings)
    corrected = p.groupby("system").transform(lambda own: benjamini_hochberg(floats(own), tested.get(own.name, 1)))

    heard_as: dict[tuple[str, str], Counter[str]] = {}
    for system, word, instead in hearings.wrong[[*_WORD, "heard_as"]].dropna().to_numpy(object).tolist():
        heard_as.setdefault((system, word), Counter())[instead] += 1
    worst = clips[clips["wrong"] > 0].sort_values(["wrong", "heard"], ascending=[False, True]).reset_index()
    sentences = worst.groupby(_WORD)["sentence"].agg(tuple).to_dict()
    table = table.assign(
        faulty=corrected <= FALSE_DISCOVERY_RATE,
        listeners=each.groupby(_WORD).size().reindex(table.index, fill_value=0),
        heard_as=[tuple(heard_as[key].most_common(MOST_HEARD_AS)) if key in heard_as else () for key in table.index],
        sentences=[sentences.get(key, ()) for key in table.index],
    )
    return table.sort_values(["faulty", "wrong", "heard"], ascending=[False, False, True]).reset_index()[_COLUMNS]


def _words_heard_twice(hearings: _Hearings) -> "pd.Series[int]":
    """For each system, how many words could have been found faulty."""
    heard = hearings.answers.groupby(["system", "text"], as_index=False).size().merge(hearings.words)
    return (heard.groupby(_WORD)["size"].sum() > 1).groupby("system").sum()


def _at_least(wrong: Floats, heard: Floats, expected: Floats) -> Floats:
    """The binomial chance of so many errors. Slips of unequal chances give them less often (Hoeffding 1956)."""
    tail = special.betainc(np.maximum(wrong, 1), heard - wrong + 1, np.minimum(expected / heard, 1))
    return np.where(wrong > 0, tail, 1)


def _shown_fixed(hearings: _Hearings, faulty: pd.Index, old: str, new: str) -> pd.Index:
    if faulty.empty:
        return faulty
    wrong = hearings.wrong[(hearings.wrong["system"] == old) & hearings.wrong["word"].isin(faulty)]
    where = wrong[["word", "sentence"]].drop_duplicates()
    answers = hearings.answers.reset_index(names="answer")
    heard = answers[answers["system"].isin([old, new])].merge(where).merge(hearings.words[["text", "word"]])
    heard = heard.merge(hearings.wrong[["answer", "word"]], how="left", indicator=True)
    heard["wrong"] = heard["_merge"] == "both"
    before, after = (
        heard[heard["system"] == name]
        .groupby("word")
        .agg(heard=("wrong", "size"), wrong=("wrong", "sum"), listeners=("listener", "nunique"))
        for name in (old, new)
    )
    typical = before["wrong"].sum() / (before["heard"].sum() + 1)
    noticed = ((before["wrong"] + typical * _PRIOR_HEARINGS) / (before["heard"] + _PRIOR_HEARINGS)).reindex(after.index)
    unchanged = special.bdtr(floats(after["wrong"]), after["heard"].to_numpy(int), floats(noticed))
    return after.index[(after["listeners"] > 1) & (unchanged < ALPHA) & (4 * after["wrong"] <= after["heard"])]
