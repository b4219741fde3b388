"""Which votes count, record by record, for a running study. `selection` applies the same rules to a whole table."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kolisten.evaluation.record import Record
from kolisten.evaluation.study.manifest_file import settings_in
from kolisten.evaluation.trials.base import TrialKind
from kolisten.evaluation.trials.items import Item
from kolisten.evaluation.trials.response import Played, Response
from kolisten.evaluation.votes.decisions import Served, StoppingState, of_edition, stopping_state_of, with_edition
from kolisten.evaluation.votes.exclusion import AttentionChecks
from kolisten.evaluation.votes.present import Present, RecordedQuestion
from kolisten.evaluation.votes.records import Decision, Haste, Skip, StudyVersion, Withdrawal
from kolisten.evaluation.votes.size import CountedListeners, ItemVotes
from kolisten.evaluation.votes.unheard import Subject, subject_of


class Change(NamedTuple):
    """An item has one counted vote more, or one fewer."""

    item: Item
    first_system: str
    first_hearing: bool
    marked: bool
    step: int
    vote_id: str


@dataclass(slots=True)
class _Vote:
    """What is kept of a response, and how it stands."""

    item: Item | None
    kind: str
    sentence: str
    edition: str
    first_system: str
    first_hearing: bool
    marked: bool
    rows: tuple[tuple[Subject, bool], ...]  # each with whether its audio has been replaced
    watched: tuple[tuple[str, int], ...]  # the ratings by which listeners are screened
    asked: bool
    in_screen: bool = False
    sound: bool = False  # it counts, but for its rows that were replaced


@dataclass(slots=True)
class _Listener:
    votes: dict[str, _Vote] = field(default_factory=dict)
    checks: AttentionChecks = field(default_factory=AttentionChecks)
    hasty: frozenset[str] = frozenset()
    screened: bool = False


class Counting:
    def __init__(self, kind: TrialKind) -> None:
        self.state = StoppingState()
        self.withdrawn: set[str] = set()
        self._kind, self._ids, self._present = kind, kind.study.ids, Present.of(kind)
        self._screen = kind.screen(kind.settings.scales_asked[0])
        self._panel, self._item_votes = CountedListeners(kind), ItemVotes(kind)
        self._told: Counter[bytes] = Counter()  # the sum of each test item's changes
        self._listeners: dict[str, _Listener] = defaultdict(_Listener)
        self._decisions: list[Decision] = []
        self._versions: set[Served] = set()
        # A response of format 1 has no question id. Its manifest gives one, and may come after it.
        self._question_ids = {kind.study.manifest_sha256: kind.settings.question_id}
        self._waiting: dict[str, list[Response]] = defaultdict(list)
        self._changes: list[Change] = []

    @property
    def listeners(self) -> int:
        """How many count towards the study's declared size."""
        return len(self._panel)

    def dodged_checks(self, listener: str) -> bool:
        return listener in self._listeners and self._listeners[listener].checks.dodged

    def asks(self, response: Response) -> bool:
        """Whether this answers the study's present question."""
        question_id = response.question_id or self._question_ids.get(response.manifest_sha256, "")
        scale = response.scale_low, response.scale_high
        recorded = RecordedQuestion(response.test, *scale, response.question, question_id, response.format)
        return response.study in self._ids and self._present.asks(recorded)

    def apply(self, record: Record) -> Sequence[Change]:
        """Records may come in any order, and one that comes again changes nothing."""
        self._changes = []
        if isinstance(record, Response | Haste | Skip):
            if record.study in self._ids and record.listener not in self.withdrawn:
                self._apply_own(record)
        elif isinstance(record, Withdrawal):
            self.withdrawn.add(record.listener)
            self._review(record.listener)
            del self._listeners[record.listener]
        elif isinstance(record, Decision) and record.study in self._ids:
            self._decisions.append(record)
            self._follow_decisions()
        elif isinstance(record, StudyVersion) and record.study in self._ids:
            self._apply_manifest(record)
        return self._changes

    def _apply_own(self, record: Response | Haste | Skip) -> None:
        listener = self._listeners[record.listener]
        if isinstance(record, Haste):
            if self._kind.settings.drop_hasty:
                listener.hasty |= {record.vote_id}
                self._review(record.listener, listener.votes.keys() & {record.vote_id})
            return
        if isinstance(record, Response):
            if record.vote_id in listener.votes:
                return
            listener.votes[record.vote_id] = self._vote_of(record)
            if not record.question_id and record.manifest_sha256 not in self._question_ids:
                self._waiting[record.manifest_sha256].append(record)
        if record.kind == "attention":
            listener.checks.add(record)
            self._review(record.listener)
        elif isinstance(record, Response):
            self._review(record.listener, [record.vote_id])

    def _follow_decisions(self) -> None:
        made = [with_edition(decision, self._versions) for decision in self._decisions]
        in_force = of_edition(made, self._kind.edition, self._kind.study.manifest_sha256)
        before, self.state = self.state, stopping_state_of(in_force)
        for item in self._kind.items("test") if before.retired != self.state.retired else ():
            self._tell(Change(item, item.clips[0].system, True, False, 0, ""))

    def _apply_manifest(self, version: StudyVersion) -> None:
        self._versions.add(Served.of(version))
        self._follow_decisions()
        if version.manifest_sha256 not in self._question_ids:
            settings = settings_in(version.manifest)
            self._question_ids[version.manifest_sha256] = settings.question_id if settings else ""
        for response in self._waiting.pop(version.manifest_sha256, ()):
            if response.listener not in self.withdrawn:
                self._listeners[response.listener].votes[response.vote_id].asked = self._is_asked(response)
                self._review(response.listener, [response.vote_id])

    def _is_asked(self, response: Response) -> bool:
        text_marked = response.reference if response.words else ""
        return self.asks(response) and self._present.shows(response.sentence, response.instruction, text_marked)

    def _vote_of(self, response: Response) -> _Vote:
        kind, present, sentence = self._kind, self._present, response.sentence
        same_prompt = present.has_prompt(sentence, kind.prompt_of(response))

        def row_of(clips: Sequence[Played]) -> tuple[Subject, bool]:
            same = same_prompt and all(present.has(clip.system, sentence, clip.clip_sha256) for clip in clips)
            return subject_of(clip.system for clip in clips), not same

        watched = self._screen.watched if self._screen and response.kind == "test" else ()
        # A training trial may borrow a test item, and is no vote on it.
        item = kind.item_of(response) if response.test == kind.settings.test else None
        return _Vote(
            item=item if item and item.kind == response.kind else None,
            kind=response.kind,
            sentence=sentence,
            edition=response.edition or response.manifest_sha256,
            first_system=response.system,
            first_hearing=response.first_hearing,
            marked=response.marked,
            rows=tuple(map(row_of, kind.rated(response.clips))) if response.kind == "test" else (),
            watched=tuple((c.system, c.score) for c in response.clips if c.system in watched and c.score is not None),
            asked=self._is_asked(response),
        )

    def _review(self, name: str, vote_ids: Iterable[str] | None = None) -> None:
        """Brings these of a listener's votes, or all of them, in line with what is now known."""
        listener = self._listeners[name]
        attentive = not (listener.checks.failed or listener.checks.dodged or name in self.withdrawn)
        touched: set[str] = set()
        reviewed = list(listener.votes if vote_ids is None else vote_ids)
        for vote_id in reviewed:
            vote = listener.votes[vote_id]
            sound = attentive and vote.asked and vote_id not in listener.hasty
            step, vote.in_screen = sound - vote.in_screen, sound
            for system, score in vote.watched if step else ():
                assert self._screen
                touched.update(self._screen.add(name, system, vote.sentence, score, step))
        for other in touched - self.withdrawn:
            assert self._screen
            if (screened := self._screen.failure(other) is not None) != self._listeners[other].screened:
                self._listeners[other].screened = screened
                self._count(other, self._listeners[other].votes)
        self._count(name, reviewed)

    def _count(self, name: str, vote_ids: Iterable[str]) -> None:
        listener = self._listeners[name]
        for vote_id in vote_ids:
            vote = listener.votes[vote_id]
            sound = vote.in_screen and not listener.screened
            step, vote.sound = sound - vote.sound, sound
            for subject, replaced in vote.rows if step else ():
                self._panel.add_votes(vote.edition, subject, vote.sentence, replaced, step)
                self._item_votes.add(vote.sentence, subject, step * (not replaced))
            if not step or (vote.rows and all(replaced for _, replaced in vote.rows)):
                continue
            if vote.kind != "practice":
                self._panel.add_trials(vote.edition, name, step)
            if vote.item:
                self._tell(Change(vote.item, vote.first_system, vote.first_hearing, vote.marked, step, vote_id))

    def _tell(self, change: Change) -> None:
        item, steps = change.item, change.step
        if item.kind == "test":
            steps = self._item_votes.on(item, self.state.retired) - self._told[item.key]
            self._told[item.key] += steps
        self._changes += [change._replace(step=1 if steps > 0 else -1)] * abs(steps)
