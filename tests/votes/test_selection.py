"""Which of a table's votes count, and under which cause the others are set aside."""

from unicodedata import normalize

import pandas as pd
import pytest

from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.trials import trial_kind_for
from kolisten.evaluation.votes.counting import Counting
from kolisten.evaluation.votes.importers.reading import read_votes, tidy_votes
from kolisten.evaluation.votes.records import Arrival, Decision, Haste, Skip
from kolisten.evaluation.votes.selection import select
from kolisten.storage.database import Database
from kolisten.storage.export import write_votes
from kolisten.storage.votes import votes_frame
from tests.frozen.samples import FORMAT_1
from tests.helpers import SENTENCES, make_vote, write_study
from tests.storage.records import write_study_of
from tests.trials.answers import respond, served, tick
from tests.votes import changes


def selected(records, study=None, **options):
    return select(tidy_votes(votes_frame(records)), study, **options)


def one_each(study, listener="L-1", /, **fields):
    kind = trial_kind_for(study)
    return [served(study), *(respond(kind, item, listener, **fields) for item in kind.items("test"))]


@pytest.fixture
def study(tmp_path):
    return load_study(write_study(tmp_path))


def test_every_vote_counts_or_is_set_aside_under_one_cause(tmp_path, study):
    records = [*one_each(study), *one_each(study, study="another")[1:4]]
    records += one_each(changes.configured(tmp_path, ask="잡음은?"))[:3]
    study = changes.configured(tmp_path, ask=None)
    failed = one_each(study, "L-2", kind="attention", attention_passed=False, allowed_failures=0)[1]
    check = {"system": "alpha", "sentence": "s9", "clip_sha256": "0", "kind": "attention", "skip_id": "1"}
    records += [failed, *one_each(study, "L-2")[1:5], *one_each(study, "L-3")[1:7]]
    records += [Skip(study="tones", listener="L-3", time=tick(), **check)]
    records += [Haste(**records[1].model_dump(), cause="too_soon", dropped=True)]
    selection = selected(records, changes.recorded(tmp_path, "bravo"))
    assert selection.set_aside == {
        "other_study": 3, "other_question": 2, "excluded": 4, "dodged_checks": 6, "hasty": 1, "replaced": 5,
    }  # fmt: skip
    assert len(selection.rows) == 4


@pytest.mark.parametrize("with_study", [True, False])
@pytest.mark.parametrize(
    ("test", "change", "set_aside"),
    [
        ("mos", lambda folder: changes.removed(folder, "bravo"), {"replaced": 5}),
        ("cmos", lambda folder: changes.recorded(folder, "bravo", ["s1", "s2"]), {"replaced": 2}),
        ("smos", lambda folder: changes.with_new_reference(folder, "s1"), {"replaced": 2}),
        ("mushra", lambda folder: changes.with_new_reference(folder, "s1"), {"replaced": 4}),
        ("mushra", lambda folder: changes.recorded(folder, "alpha"), {"replaced": 5}),
        ("mos", lambda folder: changes.with_sentence_fields(folder, "s1", instruction="슬프게"), {"other_question": 2}),
        ("proofread", lambda folder: changes.with_sentence_fields(folder, "s1", text="고침"), {"other_question": 2}),
        ("mos", lambda folder: changes.with_sentence_fields(folder, "s1", text="고침"), {}),
        ("mos", lambda folder: changes.configured(folder, scales=["clarity"]), {"other_question": 10}),
    ],
)
def test_a_change_sets_aside_only_the_votes_that_it_outdates(tmp_path, test, change, set_aside, with_study):
    records = one_each(load_study(write_study_of(test, tmp_path)))
    records += one_each(study := change(tmp_path), "L-2")
    assert selected(records, study if with_study else None).set_aside == set_aside


@pytest.mark.parametrize("publish", [[], ["--publish"]])
def test_an_export_of_untidy_texts_still_answers_the_question(tmp_path, kolisten, publish):
    untidy = normalize("NFD", " =두  칸\n줄\u200b ")
    sentences = [{"text": untidy + name, "instruction": untidy, "held_out": bool(name)} for name in ("", "비밀")]
    study = load_study(write_study(tmp_path / "study", sentences, test="proofread"))
    with Database(tmp_path / "data") as database:
        database.add(one_each(study))
    assert kolisten("export", "votes.csv", "--study", "study", *publish).code == 0
    selection = select(read_votes(tmp_path / "votes.csv"), study)
    assert (selection.set_aside, len(selection.rows)) == ({}, 4)


def test_a_vote_of_format_1_gets_its_question_from_its_manifest(tmp_path):
    as_released = {"format": 1, "question_id": "", "labels": (), "edition": ""}
    records = one_each(study := load_study(write_study(tmp_path, test="mos")), **as_released)
    assert selected(records, study).set_aside == {}
    # Naming the language corrects the study, and other labels ask something else.
    assert selected(records, changes.configured(tmp_path, language="en")).design.language == "en"
    assert len(selected(records, load_study(tmp_path)).rows) == 10
    assert selected(records, changes.configured(tmp_path, labels=["작다", "크다"])).set_aside == {"other_question": 10}


def test_an_old_export_keeps_a_hasty_vote_only_with_a_study_that_says_so():
    table = read_votes(FORMAT_1 / "exports/votes.csv")
    kept, dropped = select(table, load_study(FORMAT_1 / "studies/mos")), select(table, study_id="mos")
    assert (kept.hasty_counted, dropped.hasty_counted, dropped.set_aside["hasty"]) == (1, 0, 1)
    with pytest.raises(InputError, match=r"several studies.*cmos \(\d+ votes\).*mushra"):
        select(table)


def test_decisions_survive_an_export_and_lapse_with_their_edition(tmp_path, study):
    records, made = one_each(study), {"study": "tones", "edition": trial_kind_for(study).edition}
    decisions = (
        Decision(**made, time=tick(), action="retire", system="bravo", reason="worse"),
        Decision(**made, time=tick(), action="close", reason="best_found"),
    )
    write_votes(path := tmp_path / "votes.csv", [*records, *decisions])
    assert select(read_votes(path)).decisions == select(read_votes(path), study).decisions == decisions
    changed = changes.recorded(tmp_path, "bravo")
    assert select(read_votes(path), changed).decisions == ()
    assert selected([*records, *decisions, *one_each(changed, "L-2")]).decisions == ()


def test_a_decision_of_format_1_lapses_too(tmp_path, study):
    as_released = {"format": 1, "edition": ""}
    records = [record.model_copy(update=as_released) for record in one_each(study)]
    records.append(Decision(study="tones", time=tick(), action="close", reason="settled", **as_released))

    def closed(study):
        counting = Counting(trial_kind_for(study))
        for record in reversed(records):
            counting.apply(record)
        return {counting.state.closed, bool(selected(records, study).decisions)}

    assert closed(study) == {True} and selected(records).decisions
    records.append(served(study))
    assert closed(changes.configured(tmp_path, sitting=3)) == {True}
    assert closed(changes.recorded(tmp_path, "bravo")) == {False}


def test_more_than_eight_pseudonyms_on_a_network_are_a_doubtful_group():
    networks = ["home"] * 8 + ["farm"] * 9 + [""] * 9
    arrivals = [Arrival(study="tones", listener=f"L-{n}", time=tick(), network=at) for n, at in enumerate(networks)]
    votes = [make_vote(listener=arrival.listener, time=tick()) for arrival in arrivals]
    assert list(selected([*votes, *arrivals]).rows["doubtful_group"]) == [0] * 8 + [1] * 9 + [0] * 9


def test_first_hearings_come_from_the_times_and_a_stored_repeat_stays_one():
    votes = [
        make_vote(time=tick()),
        make_vote(time=tick(), system="bravo"),  # the server had lost the earlier vote
        make_vote(time=tick(), listener="skipper", first_hearing=False),  # they played it earlier, and skipped it
        make_vote(time=tick(), listener="reader", study="another", sentence="x"),
        make_vote(time=tick(), listener="reader"),
    ]
    selection = selected(votes, study_id="tones")
    assert (list(selection.rows["first_hearing"]), selection.late_repeats) == ([True, False, False, False], 2)


def test_a_corrected_text_reaches_the_votes_on_an_unchanged_recording(study):
    typo = {"reference": "삼십 분 기다리셰요", "heard": SENTENCES[0]}
    votes = [make_vote(clip_sha256=study.clips[0].sha256, **typo), make_vote(listener="other", **typo)]
    selection = selected(votes, study, keep_replaced=True)
    assert (list(selection.rows["reference"]), selection.corrected) == ([SENTENCES[0], typo["reference"]], 1)


def test_another_tools_votes_all_count_beside_a_study(study):
    votes = pd.DataFrame({"listener": list("ABC"), "system": "theirs", "sentence": "s1", "score": [1, 2, 5]})
    assert len(select(tidy_votes(votes), study).rows) == 3
