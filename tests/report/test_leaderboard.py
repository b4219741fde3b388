import json
import re

import pandas as pd
import pytest

from kolisten.evaluation.asr.transcripts.matching import store_metric
from kolisten.report.folder import write_reports
from kolisten.report.leaderboard import leaderboard_html, leaderboard_json
from tests.analysis.tables import crossed
from tests.asr.constructed import NUMERIC, in_digits, recognise, slip
from tests.report.studies import QUALITY, judgements, report_of, study_of
from tests.votes.changes import recorded

pytestmark = pytest.mark.slow


def board_of(report):
    return json.loads(leaderboard_json(report))


def transcribe(study):
    errors = {"alpha": 3, "bravo": 1, "charlie": 2, "delta": 4}
    recognise(study, "asr", lambda clip: slip(in_digits(clip.text), errors[clip.system]))
    return study


def test_without_votes_the_asr_columns_stand_alone(tmp_path):
    report = report_of([], transcribe(study_of(tmp_path, "dictation", NUMERIC)))
    rows = board_of(report)["systems"]
    assert [(row["system"], row["asr_cer"], row["rank_best"], row["provisional"]) for row in rows] == [
        ("bravo", 0.1, None, True),
        ("charlie", 0.2, None, True),
        ("alpha", 0.3, None, True),
    ]
    assert [row["asr_cer_raw"] for row in rows] == [0.3, 0.4, 0.5]  # two syllables are written as digits
    headings = re.findall(r'<th scope="col"[^>]*>([^<]+)', leaderboard_html([report], "en"))
    assert headings == ["System", "ASR CER as written", "ASR CER by spoken form"]


def test_a_newcomer_is_provisional_until_it_has_been_heard_and_a_lenient_panel_does_not_lift_it(tmp_path):
    quality = {"alpha": 0.6, "bravo": 0.3, "charlie": 0.1, "delta": 0.45}
    votes = judgements(study_of(tmp_path, "mos", NUMERIC), 30, quality)
    study = transcribe(recorded(tmp_path, "delta"))
    before = report_of(votes, study)
    assert "No vote counts yet for delta, which the verdicts therefore leave out." in before.prose.notices
    newcomer = board_of(before)["systems"][-1]
    assert [newcomer[key] for key in ("system", "provisional", "rank_best", "votes")] == ["delta", True, None, 0]

    report = report_of([*votes, *judgements(study, 12, quality, first=60, lenience=0.3)], study)
    board = board_of(report)
    assert report.systems["score"].idxmax() == "delta"
    assert [row["system"] for row in board["systems"]] == ["alpha", "delta", "bravo", "charlie"]
    assert all(row["rank_best"] <= rank <= row["rank_worst"] for rank, row in enumerate(board["systems"], 1))
    assert [board["systems"][1][key] for key in ("votes", "listeners", "added")] == [144, 12, "2026-03-02"]
    assert board["sequential"]
    history = pd.DataFrame(board["standings"]).groupby("system")["date"].min()
    assert history["alpha"] < "2026-02" < history["delta"]
    page = leaderboard_html([report], "en", test_url="./")
    assert re.findall(r"<figcaption>([^<]+)", page) == [
        "ASR CER (across), mean score (up)",
        "Mean score, adjusted, over time",
    ]
    assert '<a class="button" href="./">' in page


def test_the_board_shows_no_sentence_clip_answer_or_listener(tmp_path):
    study = transcribe(study_of(tmp_path / "study", "dictation", NUMERIC))
    report = report_of(judgements(study, heard="들은 그대로"), study)
    write_reports([report], tmp_path)
    assert list(pd.read_csv(tmp_path / "leaderboard.csv")["system"]) == list(QUALITY)
    files = [(tmp_path / name).read_text(encoding="utf-8") for name in ("leaderboard.html", "leaderboard.csv")]
    for text in (*files, leaderboard_json(report)):
        assert not re.search(r"[가-힣]|\bL\d|\bs\d|audio |flac|[0-9a-f]{32}", text.rpartition("</style>")[2])


def test_an_owners_own_error_rate_stands_in_for_a_recogniser(tmp_path):
    study = study_of(tmp_path, "mos")
    store_metric(study, "board_cer", {clip: 10 * QUALITY[clip.system] for clip in study.clips})
    report = report_of(judgements(study, 20), study)
    assert report.prose.answers[1].answer == "No: board_cer does not order the systems as people do."
    assert [row["asr_mean"] for row in board_of(report)["systems"]] == [8, 5, 2]
    assert "board_cer (across)" in leaderboard_html([report], "en")


def test_a_board_of_filtered_votes_says_so_and_plots_a_ninth_system():
    votes = crossed({f"v{n}": n for n in range(9)}).assign(time="2026-01-01", room="quiet")
    page = leaderboard_html([report_of(votes, where=["room=quiet"])], "en")
    assert "Only votes with room=quiet." in page
    assert page.count('<g class="series') == 9
