"""Programs read the routes, so a request that worked keeps working and a reply loses no field."""

import pytest

STATE = "stage trials position votes storage"
FIELDS = {
    "hello": "study listener known enrolled closed storage",
    "study": "id title length minutes answer_limit paid invited max_plays scales consent consent_version questions "
    "sound_check practice test trial route dictates is_choice has_reference scales_asked form_version language",
    "trial": "token practice clips reference plays",
    "answer": f"{STATE} receipt feedback",
    "feedback": "reference variant heard cer cer_raw system",
    "finish": f"{STATE} receipt summary",
    "summary": "votes complete shortfall safe systems can_go_on proof code url",
}


@pytest.mark.parametrize(("route", "plays"), [("vote", 1), ("judge", [1])])
def test_a_program_takes_a_dictation_by_either_route(open_site, route, plays):
    site = open_site(sitting=1, reveal="answer")
    visitor = site.visitor()
    hello, trial = visitor.call("hello"), visitor.trial
    body = {"trial": trial["token"], "form_version": hello["study"]["form_version"], "plays": plays}
    answer = visitor.call(route, **body, heard="문장", scores=[7], seconds=9)
    finish = visitor.call("finish")
    replies = [hello, hello["study"], trial, answer, answer["feedback"], finish, finish["summary"]]
    assert [set(fields.split()) - reply.keys() for fields, reply in zip(FIELDS.values(), replies, strict=True)] == [
        set()
    ] * len(FIELDS)
    assert [(each.heard, each.score) for each in site.answers()] == [("문장", 7)]
