"""Reference disagreement: where others agree that the clip departs from its text, who still gives the text?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from kolisten.evaluation.analysis.consensus import FEWEST_HEARINGS, Consensus, consensus
from kolisten.evaluation.asr.clips import CLIP
from kolisten.evaluation.asr.probes.shares import share_of_cases
from kolisten.evaluation.scoring.result import Score
from kolisten.evaluation.scoring.scorer import Scorer

FEWEST_OTHER_RECOGNISERS = 2
_ABOUT = [*CLIP, "held_out", "withheld", "reference", "variants"]


@dataclass(frozen=True)
class Doubted:
    """A clip in which a panel agrees on something other than the reference. Withheld texts are None."""

    system: str
    sentence: str
    panel: str
    held_out: bool
    reference: str | None
    agreed: str | None
    kept_by: list[str]  # the recognisers that give the reference all the same


@dataclass(frozen=True)
class Disagreement:
    panels: dict[str, int]  # how many clips had enough "listeners", and enough other "recognisers"
    rates: pd.DataFrame  # by panel and recogniser
    clips: list[Doubted]  # those with the longest `kept_by` first


class _Transcript(NamedTuple):
    recogniser: str
    heard: str
    scored: Score


@dataclass(frozen=True)
class _Departure:
    """What a panel agrees on in one clip. A place is a run of slots that more than half heard in one other way."""

    consensus: Consensus
    agreed: dict[int, str]

    @property
    def places(self) -> list[set[int]]:
        slots = self.consensus.slots
        # An empty gap is skipped, so that two wrong syllables side by side count as one place.
        sounding = [position for position, slot in enumerate(slots) if slot.expected or position in self.agreed]
        return [set(run) for departs, run in groupby(sounding, self.agreed.__contains__) if departs]

    @property
    def text(self) -> str:
        return "".join(self.agreed.get(position, slot.expected) for position, slot in enumerate(self.consensus.slots))


def reference_disagreement(transcripts: pd.DataFrame, votes: pd.DataFrame, scorer: Scorer) -> Disagreement:
    """`transcripts` are scored transcripts, and `votes` the scored votes on the same clips."""
    typed = votes[votes["scored"].notna()].drop_duplicates(["listener", *CLIP])
    answers = typed.groupby(CLIP)["heard"].agg(list).to_dict()
    judged: dict[str, set[tuple[str, str]]] = {"listeners": set(), "recognisers": set()}
    doubted: dict[tuple[str, ...], Doubted] = {}
    cases = []
    for _, rows in transcripts[[*_ABOUT, *_Transcript._fields]].groupby(CLIP, sort=False):
        system, sentence, held_out, withheld, reference, variants = rows.iloc[0][_ABOUT]
        written = [_Transcript(*row) for row in rows[list(_Transcript._fields)].to_numpy()]
        for panel, heard, tested in _panels(written, answers.get((system, sentence), [])):
            judged[panel].add((system, sentence))
            departure = _departure(reference, variants, heard, scorer)
            shown, agreed = (None, None) if withheld else (reference, departure.text)
            for transcript in tested if departure.agreed else ():
                clip = Doubted(system, sentence, panel, held_out, shown, agreed, kept_by=[])
                clip = doubted.setdefault((system, sentence, panel, departure.text), clip)
                slips = departure.consensus.mishearings(transcript.scored)
                kept = [place.isdisjoint(slips) for place in departure.places]
                cases += [(panel, transcript.recogniser, sentence, held_out, one) for one in kept]
                clip.kept_by.extend([transcript.recogniser] * any(kept))
    table = pd.DataFrame(cases, columns=["panel", "recogniser", "sentence", "held_out", "kept"])
    return Disagreement(
        {panel: len(clips) for panel, clips in judged.items()},
        share_of_cases(table, "kept", ["panel", "recogniser"]),
        sorted(doubted.values(), key=lambda clip: (clip.panel, -len(clip.kept_by))),
    )


def _panels(written: list[_Transcript], answers: list[str]) -> Iterator[tuple[str, list[str], list[_Transcript]]]:
    """Each panel's name and answers, and the transcripts that are tested against it."""
    if len(answers) >= FEWEST_HEARINGS:
        yield "listeners", answers, written
    if len(written) > FEWEST_OTHER_RECOGNISERS:
        for tested in written:
            yield "recognisers", [other.heard for other in written if other is not tested], [tested]


def _departure(reference: str, variants: Sequence[str], answers: list[str], scorer: Scorer) -> _Departure:
    majority = consensus(reference, answers, variants, scorer, minimum=1)
    assert majority is not None
    scores = [scorer.score(reference, answer, variants) for answer in answers]
    slips = Counter(slip for score in scores for slip in majority.mishearings(score).items())
    agreed = {position: heard for (position, heard), count in slips.items() if 2 * count > len(answers)}
    return _Departure(majority, agreed)
