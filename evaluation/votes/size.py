"""How far the votes that count have brought a study towards its declared size."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Set

from kolisten.evaluation.trials.base import TrialKind
from kolisten.evaluation.trials.items import Item
from kolisten.evaluation.votes.decisions import counts_towards_size


class Panel:
    """The listeners who count towards `listeners`.

    Each has answered half a sitting, in an edition that had all of the present systems. So a study that gains a
    system, or whose system is recorded anew, collects its size again, and one that gains a sentence does not.
    """

    def __init__(self, kind: TrialKind) -> None:
        self._sitting_length = kind.sitting_length
        self._systems = {clip.system for item in kind.items("test") for clip in item.clips}.difference(kind.hidden)
        self._present = {"", kind.edition, kind.study.manifest_sha256}
        self._whole = set(self._present)
        self._votes: dict[str, Counter[str]] = defaultdict(Counter)  # by edition, then system
        self._trials: dict[str, Counter[str]] = defaultdict(Counter)  # by listener, then edition
        self._members: set[str] = set()

    def __len__(self) -> int:
        return len(self._members)

    def add_votes(self, edition: str, system: str, step: int) -> None:
        if edition in self._present:
            return
        votes = self._votes[edition]
        votes[system] += step
        if all(votes[name] for name in self._systems) != (edition in self._whole):
            self._whole ^= {edition}
            for listener in self._trials:
                self._judge(listener)

    def add_trials(self, edition: str, listener: str, step: int) -> None:
        self._trials[listener][edition] += step
        self._judge(listener)

    def _judge(self, listener: str) -> None:
        trials = sum(count for edition, count in self._trials[listener].items() if edition in self._whole)
        if counts_towards_size(trials, self._sitting_length):
            self._members.add(listener)
        else:
            self._members.discard(listener)


class ItemVotes:
    """The votes that count towards `target_votes`."""

    def __init__(self, kind: TrialKind) -> None:
        self._kind = kind
        self._votes: Counter[tuple[str, frozenset[str]]] = Counter()

    def add(self, sentence: str, systems: Iterable[str], step: int) -> None:
        """For a row of the table of votes, which is about one system or a pair."""
        self._votes[sentence, frozenset(systems)] += step

    def on(self, item: Item, retired: Set[str]) -> int:
        """An item that makes several rows has the votes of its least rated system that is still dealt."""
        rows = [frozenset(clip.system for clip in clips) for clips in self._kind.rated(item.clips)]
        voices = [systems for systems in rows if systems.isdisjoint(self._kind.hidden)]
        dealt = [systems for systems in voices if systems.isdisjoint(retired)]
        return min(self._votes[item.sentence, systems] for systems in dealt or voices)
