"""Reference disagreement: where others agree that the clip departs from its text, who still gives the text?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd

from evaluation.analysis.consensus import FEWEST_HEARINGS, Consensus, consensus
from evaluation.asr.clips import CLIP
from evaluation.asr.probes.tally import tally
from evaluation.scoring.scorer import Scorer

FEWEST_OTHER_RECOGNISERS = 2


@dataclass(frozen=True)
class Disagreement:
    panels: dict[str, int]  # how many clips had enough "listeners", and enough other "recognisers"
    rates: pd.DataFrame  # by panel and recogniser
    clips: pd.DataFrame  # the clips on which a panel departs from the reference; those with most `kept_by` first


@dataclass(frozen=True)
class _Departure:
    """What a panel agrees on in one clip. A place is a run of slots that more than half heard in one other way."""

    consensus: Consensus
    agreed: dict[int, str]

    @property
    def places(self) -> list[set[int]]:
        slots = self.consensus.slots
        # A gap in which nothing was heard does not part its two syllables.
        sounding = [position for position, slot in enumerate(slots) if slot.expected or position in self.agreed]
        return [set(run) for departs, run in groupby(sounding, self.agreed.__contains__) if departs]

    @property
    def text(self) -> str:
        return "".join(self.agreed.get(position, slot.expected) for position, slot in enumerate(self.consensus.slots))


def reference_disagreement(transcripts: pd.DataFrame, votes: pd.DataFrame, scorer: Scorer) -> Disagreement:
    """`transcripts` are scored transcripts, and `votes` the scored votes on the same clips."""
    typed = votes[votes["scored"].notna()].drop_duplicates(["listener", *CLIP])
    answers = typed.groupby(CLIP)["heard"].agg(list).to_dict()
    by_clip: dict[tuple[str, str], list[dict[Any, Any]]] = {}
    for row in transcripts.to_dict("records"):
        by_clip.setdefault((row["system"], row["sentence"]), []).append(row)

    judged: dict[str, set[tuple[str, str]]] = {"listeners": set(), "recognisers": set()}
    cases = []
    for clip, rows in by_clip.items():
        for panel, heard, tested in _panels(rows, answers.get(clip, [])):
            judged[panel].add(clip)
            departure = _departure(rows[0]["reference"], rows[0]["variants"], heard, scorer)
            for row in tested:
                slips = departure.consensus.mishearings(row["scored"])
                about = {**row, "panel": panel, "agreed": departure.text}
                cases += [{**about, "kept": place.isdisjoint(slips)} for place in departure.places]
    table = pd.DataFrame(cases)
    panels = {panel: len(clips) for panel, clips in judged.items()}
    return Disagreement(panels, tally(table, "kept", ["panel", "recogniser"]), _listed(cases))


def _panels(rows: list[dict[Any, Any]], answers: list[str]) -> Iterator[tuple[str, list[str], list[dict[Any, Any]]]]:
    """Each panel's name and answers, and the transcripts that are tested against it."""
    if len(answers) >= FEWEST_HEARINGS:
        yield "listeners", answers, rows
    if len(rows) > FEWEST_OTHER_RECOGNISERS:
        for row in rows:
            yield "recognisers", [other["heard"] for other in rows if other is not row], [row]


def _departure(reference: str, variants: Sequence[str], answers: list[str], scorer: Scorer) -> _Departure:
    majority = consensus(reference, answers, variants, scorer, minimum=1)
    assert majority is not None
    scores = [scorer.score(reference, answer, variants) for answer in answers]
    slips = Counter(slip for score in scores for slip in majority.mishearings(score).items())
    agreed = {position: heard for (position, heard), count in slips.items() if 2 * count > len(answers)}
    return _Departure(majority, agreed)


def _listed(cases: list[dict[Any, Any]]) -> pd.DataFrame:
    clips: dict[tuple[str, ...], dict[str, Any]] = {}
    for case in cases:
        texts = {name: None if case["withheld"] else case[name] for name in ("reference", "agreed")}
        about = {name: case[name] for name in (*CLIP, "panel", "held_out")}
        key = case["system"], case["sentence"], case["panel"], case["agreed"]
        kept_by = clips.setdefault(key, {**about, **texts, "kept_by": []})["kept_by"]
        if case["kept"] and case["recogniser"] not in kept_by:
            kept_by.append(case["recogniser"])
    return pd.DataFrame(sorted(clips.values(), key=lambda clip: (clip["panel"], -len(clip["kept_by"]))))
