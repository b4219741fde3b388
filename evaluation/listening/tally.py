"""Follows the stored records, to know where each listener stands in a study, and what they know from any other."""

from collections import defaultdict

from kolisten.evaluation.listening.progress import ListenerProgress
from kolisten.evaluation.listening.sampler import speaker_of
from kolisten.evaluation.record import ListenerRecord
from kolisten.evaluation.trials.base import TrialKind
from kolisten.evaluation.trials.items import clip_key
from kolisten.evaluation.trials.response import Response
from kolisten.evaluation.votes.counting import Counting
from kolisten.evaluation.votes.records import Completion, Skip


class Tally:
    def __init__(self, kind: TrialKind, counting: Counting) -> None:
        self._kind, self._counting, self._ids = kind, counting, kind.study.ids
        self._texts = {clip.sha256: clip.text for clip in kind.study.clips}
        self._progress: dict[str, ListenerProgress] = {}
        # By listener, the studies in which they heard this study's recordings, and those that named their systems.
        self._heard_in: dict[str, set[str]] = defaultdict(set)
        self._named_in: dict[str, set[str]] = defaultdict(set)

    def knows(self, listener: str) -> bool:
        """Whether there is any record of them, in any study."""
        return listener in self._progress or listener in self._counting.withdrawn

    def progress(self, listener: str) -> ListenerProgress:
        """A new one is not kept, so that visitors who never vote use no memory."""
        return self._progress.get(listener) or ListenerProgress()

    def is_unblinded(self, listener: str) -> bool:
        """Whether they were told the systems of this study, or of another that has some of its recordings."""
        named = self._named_in.get(listener)
        return bool(named and named & {*self._ids, *self._heard_in.get(listener, ())})

    def forget(self, listener: str) -> None:
        self._progress.pop(listener, None)

    def apply(self, record: ListenerRecord) -> None:
        """Records may come in any order, and an answer or a skip that comes again changes nothing."""
        if record.listener in self._counting.withdrawn:
            return
        progress = self._progress.get(record.listener) or self._progress.setdefault(record.listener, ListenerProgress())
        if isinstance(record, Response):
            self._add_response(progress, record)
        elif isinstance(record, Skip):
            self._add_skip(progress, record)
        else:
            if isinstance(record, Completion) and record.systems_named and record.votes:
                self._named_in[record.listener].add(record.study)
            if record.study in self._ids:
                progress.add(record)

    def _add_response(self, progress: ListenerProgress, response: Response) -> None:
        history, text = progress.history, self._texts.get(response.clips[0].clip_sha256)
        # The study's own copy of the text comes first, so that all listeners' sets share it.
        history.texts.update((text or response.reference, response.reference))
        if response.reveal == "all":
            self._named_in[response.listener].add(response.study)
        if response.study not in self._ids:
            if text is not None:
                self._heard_in[response.listener].add(response.study)
            return
        if response.vote_id in progress.ended_trials:
            return
        progress.ended_trials.add(response.vote_id)
        if not self._counting.asks(response):
            progress.earlier_votes += response.kind != "practice"
            return
        progress.add(response)
        item = self._kind.item_of(response)
        if item is None or item.kind != response.kind:  # a test item that served for practice may come again
            return
        if self._kind.completes(item, response):
            history.items.add(item.key)
        if response.kind == "test":
            history.systems[item.system] += 1
            history.speakers[speaker_of(item)] += 1
            progress.shares[item.system] += response.sitting == progress.sitting

    def _add_skip(self, progress: ListenerProgress, skip: Skip) -> None:
        own, key = skip.study in self._ids, clip_key(skip.system, skip.sentence, skip.clip_sha256)
        item = self._kind.all_items.get(key)
        text = item.text if item else self._texts.get(skip.clip_sha256.partition(" ")[0])
        # Another study may have shown the sentence without a play.
        if text and (skip.plays or not own):
            progress.history.texts.add(text)
        if own and skip.skip_id not in progress.ended_trials:
            progress.ended_trials.add(skip.skip_id)
            progress.add(skip)
            progress.history.items.add(key)
            if text and skip.plays and skip.kind != "test":
                progress.spent_texts.add(text)
