"""The one answer on ASR, and the error rates that a study's owner brings."""

import json

import pytest

from kolisten.evaluation.analysis.analyse import Options, analyse_tidy
from kolisten.evaluation.asr.main_recogniser import clip_cers
from kolisten.evaluation.asr.results import analyse_asr
from kolisten.evaluation.asr.transcripts.matching import store_metric, store_transcripts
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.votes.importers.reading import tidy_votes
from tests.asr.constructed import NUMERIC, PLAIN, in_digits, listen, recognise, slip, study_of


def asr_on(study, votes):
    return analyse_asr(study, analyse_tidy(tidy_votes(votes), options=Options(study)))


def worse_in(system, count=2):
    return lambda clip, *_: slip(clip.text, count) if clip.system == system else clip.text


@pytest.mark.parametrize(
    ("people", "asr", "agreement"),
    [("bravo", "bravo", "same"), ("bravo", "alpha", "opposite"), ("neither", "alpha", "unsettled")],
)
def test_asr_is_set_against_the_pairs_that_people_settled(tmp_path, people, asr, agreement):
    study = study_of(tmp_path, PLAIN)
    recognise(study, "ears", worse_in(asr))
    verdict = asr_on(study, listen(study, worse_in(people), listeners=8)).verdict
    assert (verdict.name, verdict.agreement, verdict.order[-1]) == ("ears", agreement, asr)


def test_spelling_alone_can_turn_the_order_round(tmp_path):
    study = study_of(tmp_path, NUMERIC)
    recognise(study, "ears", lambda clip: in_digits(clip.text) if clip.system == "alpha" else slip(clip.text))
    verdict = asr_on(study, listen(study, worse_in("bravo"), listeners=8)).verdict
    assert (verdict.agreement, verdict.agreement_as_written) == ("same", "opposite")


def test_the_parts_add_up_to_the_cer_as_written(tmp_path):
    study = study_of(tmp_path, NUMERIC)
    recognise(study, "ears", lambda clip: slip(in_digits(clip.text), 3))
    split = asr_on(
        study, listen(study, lambda clip, _: slip(clip.text, 1 if clip.system == "alpha" else 4))
    ).verdict.split
    parts = ["cer_raw", "spelling", "recogniser", "voice", "missed"]
    assert split.loc["alpha", parts].tolist() == pytest.approx([5 / 10, 2 / 10, 2 / 10, 1 / 10, 0])
    assert split.loc["bravo", parts].tolist() == pytest.approx([5 / 10, 2 / 10, 0, 3 / 10, 1 / 10])


def test_one_runaway_neither_turns_the_order_nor_passes_for_spelling(tmp_path):
    study = study_of(tmp_path, PLAIN)
    runaway = study.clips[0]
    recognise(study, "ears", lambda clip: clip.text + "네" * 400 if clip == runaway else worse_in("bravo")(clip))
    found = asr_on(study, listen(study, worse_in("bravo"), listeners=8))
    alpha = found.rates.loc["ears", "alpha", "all", "all"]
    assert (alpha["cer"], alpha["cer_raw"], alpha["runaways"]) == pytest.approx((10 / 120, 400 / 120, 1))
    assert (alpha["spelling_left"], found.verdict.split.loc["alpha", "spelling"]) == (0, 0)
    assert found.verdict.agreement == "same"


def test_the_main_recogniser_has_the_most_transcripts(tmp_path):
    study = study_of(tmp_path, PLAIN)
    store_transcripts(study, "a-few", {study.clips[0]: ""})
    recognise(study, "whole", worse_in("bravo"))
    assert asr_on(study, listen(study, worse_in("bravo"))).verdict.name == "whole"
    assert (clip_cers(study)["alpha", "s1"], clip_cers(study)["bravo", "s1"]) == (0, 2 / 10)


@pytest.mark.parametrize("where", ["import", "manifest", "votes"])
def test_an_owners_error_rate_is_lower_is_better_and_is_set_against_human_cer(tmp_path, where):
    study = study_of(tmp_path, PLAIN)
    per_cent = {"alpha": 3.0, "bravo": 21.0}
    votes = listen(study, worse_in("bravo"), listeners=8)
    if where == "import":
        store_metric(study, "whisper_cer", {clip: per_cent[clip.system] for clip in study.clips})
    elif where == "votes":
        votes["whisper_cer"] = votes["system"].map(per_cent) + votes["sentence"].str[1:].astype(int) / 1e6
    else:
        manifest = json.loads((tmp_path / "manifest.json").read_bytes())
        manifest["clips"] = [{**clip, "whisper_cer": per_cent[clip["system"]]} for clip in manifest["clips"]]
        (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    found = asr_on(load_study(tmp_path), votes)
    assert (found.verdict.name, found.verdict.agreement, found.verdict.total) == ("whisper_cer", "same", None)
    clips = found.challenge.set_index("level").loc["clip"]
    assert (clips["against"], clips["lcc"], clips["mse"]) == pytest.approx(("human_cer", 1, float("nan")), nan_ok=True)
