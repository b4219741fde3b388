"""The ways into and out of a study: consent, invitations, stopping early, and a study that has closed."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.helpers import SENTENCES, write_study
from tests.running import API, Listener, fetch
from tests.web.visitor import PHONE

CROWD = {"completion_code": "C0DE42"}


@pytest.fixture
def launch_study(launch, tmp_path):
    def start(sentences=SENTENCES, **settings):
        return launch(EVAL_STUDY=write_study(tmp_path / "study", sentences, **settings))

    return start


def test_a_volunteer_can_stop_after_going_on_and_without_any_sound(launch_study, visit):
    server = launch_study(sitting=2)
    visitor = visit(server.url, **PHONE).start()
    visitor.vote(2)
    visitor["finish"].click()
    visitor["more"].click()
    visitor.confirm("stop")
    visitor.sees("고맙습니다")
    visitor["more"].click()
    visitor.vote()
    assert len(server.records()) == 3

    without_sound = visit(server.url).start()
    without_sound.confirm("stop")
    without_sound.sees("고맙습니다")
    assert not server.records("skips")


def test_a_paid_listener_who_stops_gets_a_receipt_and_can_still_earn_the_code(launch_study, visit):
    visitor = visit(launch_study(sitting=3, crowd=CROWD).url + "/?PROLIFIC_PID=a1").start()
    visitor.vote()
    visitor["stop"].click()
    visitor.sees("완료 코드를 받지 못할 수")
    visitor["confirm"].click()
    visitor.sees("끝까지 마치지 않아")
    expect(visitor["receipt"]).to_be_visible()
    visitor["more"].click()
    visitor.vote(2)
    expect(visitor["completion-code"]).to_have_text("C0DE42")


def test_skipping_every_check_earns_no_code(launch_study, visit):
    sentences = [*SENTENCES, {"text": "확인용 문장입니다", "kind": "attention"}]
    server = launch_study(sentences, sitting=2, crowd=CROWD, attention={"rate": 0.5})
    link = "?PROLIFIC_PID=skips"
    listener = Listener(server, link)
    tones = {clip.read_bytes() for clip in (server.variables["EVAL_STUDY"] / "clips").glob("*-6.flac")}
    listener.call("deal")
    while trials := listener.state["trials"]:
        if fetch(f"{server.url}{API}/{trials[0]['clips'][0]}")[1] in tones:
            listener.call("skip", trial=trials[0]["token"], plays=1)
        else:
            listener.vote()
    visitor = visit(f"{server.url}/{link}")
    visitor.sees("꼭 답해야 하는 음성을 건너뛰어")
    assert "C0DE42" not in visitor.page.content()


def test_consent_can_be_declined_and_is_asked_again_when_it_changes(launch_study, visit, kolisten):
    server = launch_study(consent="첫 동의문", crowd=CROWD, questions=[{"id": "native", "text": "모국어인가요?"}])
    visitor = visit(f"{server.url}/?PROLIFIC_PID=a1", **PHONE)
    visitor["decline"].click()
    visitor.sees("반환(Return)해 주세요")
    assert not server.records("enrolments")
    visitor["reconsider"].click()
    visitor.page.get_by_role("radio", name="예").check()
    visitor["consent"].check()
    visitor.start().vote()

    server.kill()
    Path("consent.txt").write_text("새 동의문", encoding="utf-8")
    assert kolisten("configure", "study", "--consent", "consent.txt").code == 0
    server.start()
    visitor.page.reload()
    visitor.sees("동의 내용이 바뀌었습니다")
    visitor.sees("새 동의문")
    expect(visitor.page.get_by_role("radio")).to_have_count(0)
    visitor["consent"].check()
    visitor.start().sees("2번째")


def test_a_wrong_count_of_beeps_is_explained_and_only_it_changes_them(launch_study, visit):
    visitor = visit(launch_study(sound_check=True, consent="동의문").url, **PHONE)
    visitor["consent"].check()
    right = visitor.count_beeps()
    visitor["start"].click()
    expect(visitor["problem"]).to_contain_text("몇 번인지 골라")
    assert visitor.count_beeps() == right
    visitor.page.get_by_role("radio", name="3" if right == "2" else "2").check()
    visitor["start"].click()
    expect(visitor["problem"]).to_contain_text("새 소리를 준비했으니")
    problem, decline = visitor["problem"].bounding_box(), visitor["decline"].bounding_box()
    assert problem["y"] + problem["height"] <= decline["y"]
    expect(visitor["problem"]).to_be_in_viewport()
    expect(visitor.page.get_by_role("radio", checked=True)).to_have_count(0)
    visitor.page.get_by_role("radio", name=visitor.count_beeps()).check()
    visitor.start()


def test_only_an_invitation_opens_an_invited_study_and_it_resumes_on_any_device(
    launch_study, visit, kolisten, monkeypatch
):
    server = launch_study(invited=True)
    for link in ("/", "/?invite=made-up"):
        stranger = visit(server.url + link)
        expect(stranger["problem"]).to_contain_text("초대받은 분만")
        assert "불러오는 중" not in stranger.page.inner_text("main")
    monkeypatch.setenv("EVAL_DATA_DIR", str(server.data))
    done = kolisten("invite", "study", "--url", server.url)
    assert done.code == 0, done.err
    link = done.out.strip()
    invited = visit(link)
    invited.sees("초대 링크로 만든")
    invited.start().vote()
    visit(link, **PHONE).sees("2번째")


def test_a_study_that_closed_during_a_sitting_does_not_offer_another(launch_study, visit):
    server = launch_study(sitting=2, listeners=2, drop_hasty=False)
    Listener(server).vote(2)
    visitor = visit(server.url).start()
    visitor.vote(2)
    visitor.sees("고맙습니다")
    expect(visitor["more"]).to_be_hidden()


def test_a_trial_left_open_on_a_phone_leads_to_the_code_that_was_earned_on_a_laptop(launch_study, visit):
    server = launch_study(sitting=2, crowd=CROWD)
    phone = visit(f"{server.url}/?PROLIFIC_PID=a1", **PHONE).start()
    phone.fill()
    server.kill()  # which forgets the phone's trials, as ten minutes would
    server.start()
    laptop = visit(f"{server.url}/?PROLIFIC_PID=a1").start()
    laptop.vote(2)
    expect(laptop["completion-code"]).to_have_text("C0DE42")
    phone["submit"].click()
    expect(phone["completion-code"].or_(phone["recover"]).locator("visible=true")).to_be_visible()
    if phone["recover"].is_visible():  # the laptop was dealt the same clip
        phone["recover"].click()
    expect(phone["completion-code"]).to_have_text("C0DE42")
    assert len(server.records()) == 2


def test_when_a_study_closes_whoever_has_consented_finishes_and_a_newcomer_is_told(launch_study, visit):
    sentences = [SENTENCES[0], {"text": "연습 문장입니다", "kind": "practice"}]
    server = launch_study(sentences, target_votes=1, practice=1, consent="동의문", crowd=CROWD, drop_hasty=False)
    practising = visit(f"{server.url}/?PROLIFIC_PID=slow")
    practising["consent"].check()
    practising.start().sees("연습")
    quick = Listener(server, "?PROLIFIC_PID=quick")
    quick.call("enrol", consent=True)
    quick.vote(3)

    late = visit(f"{server.url}/?PROLIFIC_PID=late")
    late.sees("평가가 끝났습니다")
    late.sees("반환(Return)")
    practising.vote(3)
    expect(practising["completion-code"]).to_have_text("C0DE42")
