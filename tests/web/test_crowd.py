"""A paid participant's way from the platform's link to the completion code."""

import csv
import io

import pytest
from playwright.sync_api import expect

from tests.helpers import SENTENCES, run_kolisten, write_study
from tests.running import Listener
from tests.web.visitor import PHONE

CHECK = "확인용 문장입니다"
CROWD = {"completion_code": "C0DE42", "completion_url": "https://platform.example/done?cc=C0DE42"}


@pytest.fixture
def study(tmp_path):
    sentences = [*SENTENCES, {"text": "연습 문장입니다", "kind": "practice"}, {"text": CHECK, "kind": "attention"}]
    return lambda **settings: write_study(tmp_path / "study", sentences, **{"sitting": 3, "crowd": CROWD, **settings})


def rate_both_scales(visitor):
    visitor.fill(score=8)
    expect(visitor["submit"]).to_be_disabled()
    visitor["score-clarity-3"].click()
    visitor.submit()
    visitor["next"].click()


def test_from_consent_to_code_on_two_devices_with_the_hub_down_at_the_end(launch, visit, hub, study):
    questions = [{"id": "native", "text": "한국어가 모국어인가요?"}]
    folder = study(
        consent="<b>동의문</b>", questions=questions, sound_check=True, practice=1, max_plays=1,
        scales=["naturalness", "clarity"],
    )  # fmt: skip
    server = launch(EVAL_STUDY=folder, sync_every=0.3, **hub.variables)
    link = f"{server.url}/?PROLIFIC_PID=5f3ab0c1&STUDY_ID=x"
    visitor = visit(link, **PHONE)
    visitor.sees("<b>동의문</b>")
    for missing, remedy in [
        ("동의가 필요", visitor["consent"].check),
        ("몇 번인지", lambda: visitor.page.get_by_role("radio", name=visitor.count_beeps()).check()),
        ("모든 질문", visitor.page.get_by_role("radio", name="아니요").check),
    ]:
        visitor["start"].click()
        expect(visitor["problem"]).to_contain_text(missing)
        remedy()
    visitor.start().sees("연습")
    rate_both_scales(visitor)
    visitor.fill()
    expect(visitor["play"]).to_be_disabled()
    visitor["score-clarity-3"].click()
    visitor.submit()

    other_device = visit(link)
    other_device.sees("3개 중 2번째")
    hub.faults["/commit/"] = 503
    for _ in range(2):
        rate_both_scales(other_device)
    expect(other_device["receipt"]).to_be_visible()
    assert "C0DE42" not in other_device.page.content()
    receipt = other_device["receipt"].inner_text()
    hub.faults.clear()
    expect(other_device["completion-code"]).to_have_text("C0DE42")
    expect(other_device["completion-link"]).to_have_attribute("href", CROWD["completion_url"])

    votes = sorted(hub.records(), key=lambda vote: vote["position"])
    assert [vote["kind"] for vote in votes] == ["practice", "test", "test", "test"]
    assert [votes[-1][name] for name in ("score", "score_naturalness", "score_clarity")] == [8, 8, 3]
    assert hub.records("enrolments")[0]["answers"] == [{"question": "native", "answer": "아니요"}]
    stored = [*hub.dataset().files.values(), *(path.read_bytes() for path in server.data.iterdir())]
    assert not any(b"5f3ab0c1" in content for content in [*stored, server.log.encode()])
    for text, status in [(receipt, 0), (receipt.replace(".3.", ".4."), 1)]:
        assert run_kolisten("participants", "--receipt", text, cwd=server.folder, **hub.variables).returncode == status


def test_the_platforms_list_is_matched_to_sittings(launch, visit, study):
    server = launch(EVAL_STUDY=study(attention={"rate": 0.3, "allowed_failures": 0}))
    expect(visit(server.url + "/?PROLIFIC_PID={{%PROLIFIC_PID%}}")["problem"]).to_contain_text("참가자 ID가 없습니다")
    for participant, count, heard in [("careful", 3, CHECK), ("careless", 3, "몰라요"), ("gone", 1, CHECK)]:
        listener = Listener(server, f"?PROLIFIC_PID={participant}")
        listener.vote(count, heard=heard)
        assert ("C0DE42" in str(listener.call("finish"))) == (count == 3)

    ids = "Submission id,Participant id\n1,CAREFUL\n2,careless\n3,gone\n4,absent\n"
    (server.folder / "export.csv").write_text(ids)
    result = run_kolisten("participants", "export.csv", cwd=server.folder)
    rows = [(row["participant"], row["status"]) for row in csv.DictReader(io.StringIO(result.stdout))]
    assert rows == [("CAREFUL", "complete"), ("careless", "excluded"), ("gone", "incomplete"), ("absent", "not seen")]
    assert result.returncode == 1


def test_a_study_at_its_target_is_closed(launch, visit, tmp_path):
    server = launch(EVAL_STUDY=write_study(tmp_path / "study", SENTENCES[:1], target_votes=1, drop_hasty=False))
    Listener(server).vote(2)
    visit(server.url).sees("평가가 끝났습니다")
