"""Whether a system's votes are still a fair sample of its clips.

A release may change only some recordings, and a study may gain sentences. The votes that still count then say nothing
of the new clips, which is just where the voice may have got worse. The same holds for clips that every listener skips.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from statistics import fmean

import pandas as pd

from kolisten.evaluation.stats.columns import Mask, is_filled
from kolisten.evaluation.trials.base import TrialKind

MOST_UNHEARD = 0.1  # of a system's clips
_LEAST_HEARINGS = 0.5  # of a new clip, as a share of the system's average

Subject = tuple[str, ...]  # what a row of the table of votes is about: one system, or a pair


def subject_of(systems: Iterable[str]) -> Subject:
    return tuple(sorted(filter(None, systems)))


@dataclass(slots=True)
class Sample:
    """One subject's sound votes by sentence: those that count, and those on a recording that was replaced."""

    counted: Counter[str] = field(default_factory=Counter)
    replaced: Counter[str] = field(default_factory=Counter)

    def add(self, sentence: str, replaced: bool, votes: int) -> None:
        (self.replaced if replaced else self.counted)[sentence] += votes

    def is_partial(self, sentences: int, dealt_evenly: bool) -> bool:
        """Whether it was drawn from too few of the subject's present `sentences`."""
        votes = self.counted + self.replaced
        # Even dealing gives every clip a vote before most have two, so a clip with none was not there to be heard.
        known = sentences if dealt_evenly and votes.total() >= 2 * len(votes) > 0 else len(votes)
        return known - len(+self.counted) > max(1, MOST_UNHEARD * known)


def sentences_by_subject(kind: TrialKind) -> dict[Subject, set[str]]:
    found = defaultdict(set)
    for item in kind.items("test"):
        for clips in kind.rated(item.clips):
            found[subject_of(clip.system for clip in clips)].add(item.sentence)
    return dict(found)


def tally_by_edition(table: pd.DataFrame, votes: Mask, replaced: Mask) -> Iterator[tuple[str, Subject, str, bool, int]]:
    """Each edition, subject and sentence, whether its votes are `replaced`, and their number. The oldest come first."""
    rows = table[["time", "system", "system_a", "system_b", "sentence"]].assign(
        edition=editions_of(table), replaced=replaced
    )[votes]
    rows["order"] = rows.groupby("edition")["time"].transform("min").rank(method="dense", na_option="top")
    counts = rows.groupby(["order", "edition", "system", "system_a", "system_b", "sentence", "replaced"]).size()
    for (_, edition, *systems, sentence, is_replaced), count in zip(counts.index, counts.tolist(), strict=True):
        yield edition, subject_of(systems), sentence, is_replaced, count


def editions_of(table: pd.DataFrame) -> "pd.Series[str]":
    """A vote of format 1 has only its manifest's hash, and another tool's has neither."""
    return table["edition"].where(is_filled(table["edition"]), table["manifest_sha256"])


def unheard_systems(
    table: pd.DataFrame, votes: Mask, replaced: Mask, listed: Mapping[Subject, Set[str]] | None, dealt_evenly: bool
) -> frozenset[str]:
    """The systems whose votes up to some edition are partial, and whose other clips have not caught up since.

    `listed` has the study's sentences. Without it, those that have a vote that counts stand in.
    """
    tally = list(tally_by_edition(table, votes & is_filled(editions_of(table)), replaced))
    counted: dict[Subject, Counter[str]] = defaultdict(Counter)
    for _, subject, sentence, is_replaced, count in tally:
        counted[subject][sentence] += count * (not is_replaced)
    if listed is None:
        present = {sentence for sentences in counted.values() for sentence in +sentences}
        listed = {subject: present.intersection(sentences) for subject, sentences in counted.items()}

    samples, unheard = defaultdict[Subject, Sample](Sample), set[str]()
    for _, of_edition in groupby(tally, key=itemgetter(0)):
        for _, subject, sentence, is_replaced, count in of_edition:
            if sentence in listed.get(subject, ()):
                samples[subject].add(sentence, is_replaced, count)
        for subject, sample in samples.items():
            sentences, own = listed[subject], counted[subject]
            if sample.is_partial(len(sentences), dealt_evenly):
                others = [own[sentence] for sentence in sentences if not sample.counted[sentence]]
                if fmean(others) < _LEAST_HEARINGS * own.total() / len(sentences):
                    unheard.update(subject)
    return frozenset(unheard)
