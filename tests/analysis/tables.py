"""Small tables of votes for the tests of the analysis and the report."""

import numpy as np
import pandas as pd

from tests.helpers import SENTENCES, make_vote


def dictations(*answers, reference=SENTENCES[0], **columns):
    """One clip, typed by as many listeners as there are answers."""
    listeners = [f"L{number}" for number in range(len(answers))]
    table = {"listener": listeners, "system": "alpha", "sentence": "s1", "reference": reference, "heard": answers}
    return pd.DataFrame({**table, **columns})


def crossed(means=None, listeners=12, sentences=10, seed=0):
    """Every listener scores every clip. Scores have listener, sentence and clip effects."""
    rng = np.random.default_rng(seed)
    means = means or {"alpha": 7, "bravo": 4}
    by_listener, by_sentence = rng.normal(0, 0.6, listeners), rng.normal(0, 0.6, sentences)
    rows = [
        (
            f"L{listener}",
            system,
            f"s{sentence}",
            mean + by_listener[listener] + by_sentence[sentence] + clip + rng.normal(),
        )
        for system, mean in means.items()
        for sentence, clip in enumerate(rng.normal(0, 0.3, sentences))
        for listener in range(listeners)
    ]
    table = pd.DataFrame(rows, columns=["listener", "system", "sentence", "score"])
    return table.assign(score=table["score"].round().clip(0, 10).astype(int))


def typed(listeners=12, **fields):
    """The app's own votes: alpha is typed right, and bravo loses the end of each sentence."""
    votes = []
    for listener in range(listeners):
        for number, text in enumerate(SENTENCES):
            good = (listener + number) % 2 == 0
            votes.append(
                make_vote(
                    vote_id=f"v{listener}-{number}",
                    listener=f"L{listener}",
                    system="alpha" if good else "bravo",
                    sentence=f"s{number + 1}",
                    reference=text,
                    heard=text if good else text[:-2] + "네",
                    score=(7 if good else 3) + (listener + 2 * number) % 3,
                    **fields,
                )
            )
    return votes


def compared(leads, listeners=12, sentences=10, seed=0, order_effect=0, choices=False):
    """Every listener hears every listed pair, in alternating order. `leads` has a's true lead for each (a, b)."""
    rng, rows = np.random.default_rng(seed), []
    for (a, b), lead in leads.items():
        for listener in range(listeners):
            for sentence in range(sentences):
                first, second, expected = (a, b, -lead) if (listener + sentence) % 2 else (b, a, lead)
                score = np.clip(round(expected + order_effect + rng.normal()), -3, 3)
                rows.append((f"L{listener}", f"s{sentence}", first, second, score))
    table = pd.DataFrame(rows, columns=["listener", "sentence", "system_a", "system_b", "score"])
    winners = {-1: "first", 0: "tie", 1: "second"}
    return table.assign(winner=np.sign(table.pop("score")).map(winners)) if choices else table


def timed(votes, start="2026-01-01", seconds_apart=20):
    """The votes, cast one listener after another."""
    votes = votes.sort_values("listener", kind="stable")
    return votes.assign(
        time=pd.Timestamp(start, tz="UTC") + pd.to_timedelta(np.arange(len(votes)) * seconds_apart, "s")
    )


def exported(votes):
    """The app's own columns are read only from a table that has these."""
    return votes.assign(test="mos", scale_low=0, scale_high=10)


def deciding(votes, decisions):
    """The votes with these decisions, as an export carries them."""
    own = exported(votes).assign(vote_id=list(map(str, range(len(votes))))) if decisions else votes
    return own.assign(decisions=f"[{','.join(each.model_dump_json() for each in decisions)}]" if decisions else "")


def proofread(system, faulty=(), clips=100, listeners=5, hearings=1):
    """Each clip is heard so many times, by the listeners in turn. The first word of a `faulty` clip is marked."""
    rows = [
        (f"L{(clip + hearing) % listeners}", f"s{clip}", f"낱말{clip} 문장", f"낱말{clip} | 문장", int(clip in faulty))
        for hearing in range(hearings)
        for clip in range(clips)
    ]
    votes = pd.DataFrame(rows, columns=["listener", "sentence", "reference", "words", "fault"])
    own = {"vote_id": system + votes.index.astype(str), "reveal": "none", "question": "?", "score": None, "heard": ""}
    marks = votes["fault"].map({0: "", 1: "0"})
    return votes.assign(system=system, test="proofread", scale_low=0, scale_high=1, marks=marks, **own)


def with_texts(votes, lost=0):
    """Each sentence gets a text of its own, and each answer loses so many of its first letters."""
    texts = "삼십 분 기다리세요 " + votes["sentence"].str[1:] + "번"
    return votes.assign(reference=texts, heard=[text[n:] for text, n in np.broadcast(texts, lost)])
