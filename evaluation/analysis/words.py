"""Which words a voice gets wrong: those on which different listeners agree, beyond what their usual slips explain."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd
from scipy import special

from kolisten.evaluation.analysis.word_hearings import WordHearings, word_hearings
from kolisten.evaluation.stats.columns import Floats, floats
from kolisten.evaluation.stats.differences import benjamini_hochberg

FALSE_DISCOVERY_RATE = 0.05
MOST_HEARD_AS = 5
_WORD, _IN_CLIP = ["system", "word"], ["system", "word", "sentence"]
_COLUMNS = [*_WORD, "heard", "wrong", "faulty", "listeners", "heard_as", "sentences"]
_WORD_ITSELF = 2  # letters; a word can be missed whole, so its chance of a slip is not in proportion to its length
# A listener's slips per letter lean on everyone's, and those on a usual rate, as if seen in so many letters.
_USUAL_SLIPS, _PRIOR_LETTERS = 0.0015, 300
_HARD_WORD = 2  # times the usual slips; some words are harder to type than others, which many hearings would show


def words_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Each system's words that were wrong in any system, the faulty ones first. None is of a withheld sentence.

    `heard` and `wrong` count answers, and `listeners` those who had it wrong. `heard_as` has what was typed in its
    place, with counts, and `sentences` the sentences in which it was wrong, the worst first.
    """
    if (hearings := word_hearings(rows)) is None:
        return pd.DataFrame(columns=_COLUMNS).astype({"heard": int, "wrong": int, "faulty": bool, "listeners": int})
    clips = _by_clip(hearings)
    table = clips.groupby(_WORD)[["heard", "wrong"]].sum()
    heard_as, sentences = defaultdict[tuple[str, str], Counter[str]](Counter), defaultdict(list)
    for system, word, instead in hearings.wrong[[*_WORD, "heard_as"]].dropna().to_numpy(object).tolist():
        heard_as[system, word][instead] += 1
    for system, word, sentence in (
        clips[clips["wrong"] > 0].sort_values(["wrong", "heard"], ascending=[False, True]).index
    ):
        sentences[system, word].append(sentence)
    table = table.assign(
        faulty=_corrected_p(hearings, clips) <= FALSE_DISCOVERY_RATE,
        listeners=hearings.wrong.groupby(_WORD)["listener"].nunique().reindex(table.index, fill_value=0),
        heard_as=pd.Series([tuple(heard_as[key].most_common(MOST_HEARD_AS)) for key in table.index], table.index),
        sentences=pd.Series([tuple(sentences[key]) for key in table.index], table.index),
    )
    return table.sort_values(["faulty", "wrong", "heard"], ascending=[False, False, True]).reset_index()[_COLUMNS]


def _by_clip(hearings: WordHearings) -> pd.DataFrame:
    """By system, word and sentence: `heard`, `wrong`, its `listeners`, and the errors `expected` from slips."""
    answers, wrong = hearings.answers, hearings.wrong
    words = hearings.words.assign(letters=hearings.words["letters"] + _WORD_ITSELF)

    def over_hearings(values: pd.DataFrame) -> pd.DataFrame:
        texts = values.groupby([answers[name] for name in ("system", "sentence", "text")]).sum()
        return texts.reset_index().merge(words[words["word"].isin(wrong["word"].unique())])

    clips = over_hearings(pd.DataFrame({"heard": 1}, answers.index)).groupby(_IN_CLIP)[["heard"]].sum()
    clips = clips.join(wrong.groupby(_IN_CLIP)["listener"].agg(wrong="size", listeners="nunique")).fillna(0).astype(int)

    # A word that most listeners got wrong is probably the voice's doing, so it says nothing of their slips.
    shared = _by_most(clips) | _by_most(clips.groupby(_WORD).transform("sum"))
    lone = wrong["answer"][~wrong.join(shared.rename("shared"), on=_IN_CLIP)["shared"]]
    letters = answers["text"].map(words.groupby("text")["letters"].sum())
    own = answers.assign(letters=letters, slips=np.bincount(lone, minlength=len(answers)), rate=_USUAL_SLIPS)
    for by in (["system"], ["system", "listener"]):
        sums = own.groupby(by)[["slips", "letters"]].transform("sum")
        own["rate"] = (sums["slips"] + own["rate"] * _PRIOR_LETTERS) / (sums["letters"] + _PRIOR_LETTERS)
    chances = over_hearings(own[["rate"]])
    return clips.join(chances.assign(expected=chances["rate"] * chances["letters"]).groupby(_IN_CLIP)["expected"].sum())


def _by_most(counts: pd.DataFrame) -> "pd.Series[bool]":
    return (counts["listeners"] > 1) & (2 * counts["wrong"] >= counts["heard"])


def _corrected_p(hearings: WordHearings, clips: pd.DataFrame) -> "pd.Series[float]":
    """Each word is tested over all its sentences, and in each alone. The correction is over a system's words."""
    words = clips.groupby(_WORD).sum()
    # No listener counts for more than the next one does, so one person's habit of spelling makes no fault.
    each = hearings.wrong.groupby([*_WORD, "listener"]).size().sort_values(ascending=False)
    place = each.groupby(_WORD).cumcount()
    agreed = (each * np.select([place == 0, place == 1], [0, 2], 1)).groupby(_WORD).sum().reindex(words.index)
    pooled = _at_least(floats(agreed), floats(words["heard"]), _HARD_WORD * floats(words["expected"]))

    alone = _at_least(floats(clips["listeners"] * _by_most(clips)), floats(clips["heard"]), floats(clips["expected"]))
    tests = (clips["heard"] > 1).groupby(_WORD).sum().clip(lower=1)
    worst_clip = floats(pd.Series(alone, clips.index).groupby(_WORD).min() * tests)
    p = pd.Series(2 * np.minimum(pooled, worst_clip), words.index)  # Bonferroni's, for taking the smaller of two

    heard = hearings.answers.groupby(["system", "text"], as_index=False).size().merge(hearings.words)
    testable = (heard.groupby(_WORD)["size"].sum() > 1).groupby("system").sum().to_dict()
    return p.groupby("system").transform(
        lambda own: pd.Series(benjamini_hochberg(floats(own), testable[own.name]), own.index)
    )


def _at_least(wrong: Floats, heard: Floats, expected: Floats) -> Floats:
    """The binomial chance of so many errors. Slips of unequal chances give them less often (Hoeffding 1956)."""
    tail = special.betainc(np.maximum(wrong, 1), heard - wrong + 1, np.minimum(expected / heard, 1))
    return np.where(wrong > 0, tail, 1)
