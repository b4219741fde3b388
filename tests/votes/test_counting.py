"""The running study and the table of votes must count the same votes, whatever happened and in whatever order."""

from collections import Counter
from random import Random

import pytest

from kolisten.evaluation.study.listening_tests import MID_ANCHOR, TESTS
from kolisten.evaluation.trials import trial_kind_for
from kolisten.evaluation.votes.counting import Counting
from kolisten.evaluation.votes.decisions import stopping_state_of
from kolisten.evaluation.votes.importers.reading import tidy_votes
from kolisten.evaluation.votes.records import Decision, Haste, Skip, Withdrawal
from kolisten.evaluation.votes.selection import select
from kolisten.storage.votes import votes_frame
from tests.helpers import write_tone
from tests.storage.records import write_study_of
from tests.trials.answers import respond, served, tick
from tests.votes import changes

CHANGES = [
    lambda folder, rng: changes.recorded(folder, rng.choice(["alpha", "charlie", "delta"])),
    lambda folder, rng: changes.recorded(folder, "bravo", ["s1"]),
    lambda folder, rng: changes.recorded(folder, "bravo", ["s2", "s3", "s4"]),
    lambda folder, rng: changes.removed(folder, "charlie"),
    lambda folder, rng: changes.with_new_reference(folder, "s2"),
    lambda folder, rng: changes.with_sentence_fields(folder, "s3", instruction="슬프게"),
    lambda folder, rng: changes.with_sentence_fields(folder, "s1", text="고친 문장입니다"),
    lambda folder, rng: changes.configured(folder, ask=rng.choice(["잡음은?", None])),
    lambda folder, rng: changes.configured(folder, drop_hasty=rng.random() < 0.5),
    lambda folder, rng: changes.configured(folder, recruitment=f"panel {rng.random()}"),
]


def panel(study, rng):
    """Some listeners, among them careless, hasty and evasive ones, and what the organiser decides about them."""
    kind, records = trial_kind_for(study), [served(study)]
    as_released = {"format": 1, "question_id": "", "edition": ""} if rng.random() < 0.3 else {}
    for listener in (f"L-{number}" for number in rng.sample(range(20), 8)):
        own, deaf = {"study": study.id, "listener": listener}, rng.random() < 0.2

        def score(clip, deaf=deaf):
            return 50 if deaf or (clip.system == MID_ANCHOR and rng.random() < 0.8) else 100

        for item in rng.sample(kind.items("test"), rng.randint(1, min(6, len(kind.items("test"))))):
            role = rng.choices(["test", "practice", "attention"], [8, 1, 1])[0]
            checked = {"attention_passed": rng.random() < 0.7, "allowed_failures": 0} if role == "attention" else {}
            clips = kind.arrange(item, rng, set())
            response = respond(kind, item, listener, score if kind.slides else None, clips, **checked)
            records.append(response.model_copy(update={"kind": role, **as_released}))
            if rng.random() < 0.1:
                records.append(Haste(**own, time=tick(), vote_id=response.vote_id, cause="too_soon", dropped=True))
        if rng.random() < 0.1:
            skipped = {"system": "alpha", "sentence": "s9", "clip_sha256": "0", "kind": "attention"}
            records.append(Skip(**own, **skipped, time=tick(), skip_id=str(tick())))
    if rng.random() < 0.5:
        retired = {"action": "retire", "system": "alpha", "reason": "worse", "edition": kind.edition}
        records.append(Decision(study=study.id, time=tick(), **retired))
    return [*records, Withdrawal(listener=f"L-{rng.randrange(40)}", time=tick())]


def votes_on(item, rows, kind, retired):
    own = rows[rows["sentence"] == item.sentence]
    votes = Counter(frozenset(filter(None, systems)) for systems in own[["system", "system_a", "system_b"]].to_numpy())
    systems = {clip.system for clip in item.clips}.difference(kind.hidden)
    return min(votes[frozenset([name])] for name in systems - retired) if kind.slides else votes[frozenset(systems)]


@pytest.mark.parametrize(("test", "seed"), [*((test, 0) for test in TESTS), *(("mushra", n) for n in range(1, 5))])
def test_the_dealer_and_the_analysis_agree(tmp_path, test, seed):
    rng = Random(f"{test} {seed}")
    write_study_of(test, tmp_path, systems=("alpha", "bravo", "charlie"), sitting=4, target_votes=1)
    anchors = [
        {"role": MID_ANCHOR, "sentence": f"s{n}", "file": write_tone(tmp_path / f"mid{n}.flac", 900 + n).name}
        for n in range(1, 6)
    ]
    study = changes.edited(tmp_path, lambda manifest: test == "mushra" and manifest["companions"].extend(anchors))
    records = []
    for change in rng.sample(CHANGES, 4):
        records += panel(study, rng)
        study = change(tmp_path, rng)
        withdrawn = {record.listener for record in records if isinstance(record, Withdrawal)}
        stored = [record for record in records if getattr(record, "listener", "") not in withdrawn]
        selection = select(tidy_votes(votes_frame(stored)), study)

        kind, votes = trial_kind_for(study), Counter()
        counting = Counting(kind)
        for record in rng.sample(records * 2, 2 * len(records)):
            for each in counting.apply(record):
                votes[each.item.key] += each.step
        retired = counting.state.retired
        assert counting.state == stopping_state_of(selection.decisions)
        assert counting.listeners == selection.listeners_towards_size
        assert +votes == +Counter({i.key: votes_on(i, selection.rows, kind, retired) for i in kind.items("test")})
        dealt = [item for item in kind.items("test") if not kind.is_retired(item, retired)]
        assert selection.at_target == all(votes[item.key] for item in dealt)
