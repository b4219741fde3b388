"""How far the votes that count have brought a study towards its declared size."""

from collections import Counter, defaultdict
from collections.abc import Set

from kolisten.evaluation.trials.base import TrialKind
from kolisten.evaluation.trials.items import Item
from kolisten.evaluation.votes.decisions import counts_towards_size
from kolisten.evaluation.votes.unheard import Sample, Subject, sentences_by_subject, subject_of


class CountedListeners:
    """The listeners who count towards `listeners`.

    Each has answered half a sitting, in an edition that had all of the present systems and nearly all of their clips.
    So a study that gains a system, or many new recordings, collects its size again, and one that mends a clip does not.
    """

    def __init__(self, kind: TrialKind) -> None:
        self._kind, self._sentences = kind, sentences_by_subject(kind)
        self._systems = frozenset[str]().union(*self._sentences).difference(kind.hidden)
        self._present = {"", kind.edition, kind.study.manifest_sha256}
        self._whole = set(self._present)
        self._samples: dict[str, dict[Subject, Sample]] = defaultdict(lambda: defaultdict(Sample))  # by edition
        self._changed: set[str] = set()  # the editions that have had votes since they were judged
        self._trials: dict[str, Counter[str]] = defaultdict(Counter)  # by listener, then edition
        self._members: set[str] = set()

    def __len__(self) -> int:
        if self._changed:
            self._whole = (self._whole - self._changed).union(filter(self._is_whole, self._changed))
            self._changed.clear()
            for listener in self._trials:
                self._judge(listener)
        return len(self._members)

    def add_votes(self, edition: str, subject: Subject, sentence: str, replaced: bool, step: int) -> None:
        if edition not in self._present and sentence in self._sentences.get(subject, ()):
            self._samples[edition][subject].add(sentence, replaced, step)
            self._changed.add(edition)

    def add_trials(self, edition: str, listener: str, step: int) -> None:
        self._trials[listener][edition] += step
        self._judge(listener)

    def _is_whole(self, edition: str) -> bool:
        samples, evenly = self._samples[edition].items(), not self._kind.seeks_faults
        heard = {system for subject, sample in samples if sample.counted.total() for system in subject}
        partial = (sample.is_partial(len(self._sentences[subject]), evenly) for subject, sample in samples)
        return heard >= self._systems and not any(partial)

    def _judge(self, listener: str) -> None:
        trials = sum(count for edition, count in self._trials[listener].items() if edition in self._whole)
        if counts_towards_size(trials, self._kind.sitting_length):
            self._members.add(listener)
        else:
            self._members.discard(listener)


class ItemVotes:
    """The votes that count towards `target_votes`."""

    def __init__(self, kind: TrialKind) -> None:
        self._kind = kind
        self._votes: Counter[tuple[str, Subject]] = Counter()

    def add(self, sentence: str, subject: Subject, step: int) -> None:
        self._votes[sentence, subject] += step

    def on(self, item: Item, retired: Set[str]) -> int:
        """An item that makes several rows has the votes of its least rated system that is still dealt."""
        rows = [subject_of(clip.system for clip in clips) for clips in self._kind.rated(item.clips)]
        voices = [subject for subject in rows if subject[0] not in self._kind.hidden]
        dealt = [subject for subject in voices if retired.isdisjoint(subject)]
        return min(self._votes[item.sentence, subject] for subject in dealt or voices)
