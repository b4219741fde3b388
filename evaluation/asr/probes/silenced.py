"""Silenced numbers: how often a number is "heard" in a copy of the clip that no longer holds it."""

from dataclasses import dataclass

import pandas as pd

from kolisten.evaluation.asr.clips import CLIP, scorer_of
from kolisten.evaluation.asr.probes.copies import Copies
from kolisten.evaluation.asr.probes.numbers import heard_at
from kolisten.evaluation.asr.probes.shares import share_of_cases
from kolisten.evaluation.asr.transcripts.stored import Transcripts, load_transcripts
from kolisten.evaluation.stats.intervals import named
from kolisten.evaluation.stats.standard_errors import LISTENERS_AND_SENTENCES


@dataclass(frozen=True)
class SilencedNumbers:
    copies: int
    unlocated: list[dict[str, str]]
    rates: pd.DataFrame  # by recogniser, with `intact`: its rate on the originals of the same clips
    listeners: pd.DataFrame  # the control, from votes on the copies
    heard_anyway: pd.DataFrame
    untranscribed: list[str]  # the recognisers that lack some of the copies


def silenced_numbers(copies: Copies, originals: Transcripts, votes: pd.DataFrame) -> SilencedNumbers:
    """`votes` are the scored votes on the copies."""
    unlocated = [{"system": clip.system, "sentence": clip.sentence} for clip in copies.unlocated]
    if copies.study is None:
        return SilencedNumbers(0, unlocated, pd.DataFrame(), pd.DataFrame(), pd.DataFrame(), [])
    scorer, transcripts = scorer_of(copies.study), load_transcripts(copies.study)
    clips = {(clip.system, clip.sentence): clip for clip in copies.study.clips}

    def case(system: str, sentence: str, text: str) -> dict[str, object]:
        clip, number = clips[system, sentence], copies.silences[system, sentence].number
        heard = heard_at(number, scorer.score(clip.text, text).alignment) is not None
        return {"system": system, "sentence": sentence, "held_out": clip.held_out, "heard": heard}

    silent, intact = [], []
    for name, stored in transcripts.items():
        before = (
            {(row.system, row.sentence): row for row in originals[name].current.values()} if name in originals else {}
        )
        for row in stored.current.values():
            silent.append({"recogniser": name, **case(row.system, row.sentence, row.text)})
            if original := before.get((row.system, row.sentence)):
                intact.append({"recogniser": name, **case(row.system, row.sentence, original.text)})
    typed = votes.loc[votes["scored"].notna(), ["listener", *CLIP, "heard"]]
    answers = [{"listener": listener, **case(*answer)} for listener, *answer in typed.itertuples(index=False)]

    keys = ["recogniser", "part"]
    baseline = share_of_cases(pd.DataFrame(intact), "heard", ["recogniser"]).set_index(keys)
    baseline = named(baseline.rename(columns={"rate": "value", "rate_low": "low", "rate_high": "high"}), "intact")
    complete = {name for name, stored in transcripts.items() if not stored.missing and not stored.stale}
    return SilencedNumbers(
        copies=len(copies.silences),
        unlocated=unlocated,
        rates=share_of_cases(pd.DataFrame(silent), "heard", ["recogniser"]).join(baseline, on=keys),
        listeners=share_of_cases(
            pd.DataFrame(answers).assign(who="listeners"), "heard", ["who"], LISTENERS_AND_SENTENCES
        ),
        heard_anyway=pd.DataFrame([{key: row[key] for key in ("recogniser", *CLIP)} for row in silent if row["heard"]]),
        untranscribed=sorted({*originals, *transcripts} - complete),
    )
