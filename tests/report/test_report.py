import json
import re
from dataclasses import replace

import pandas as pd
import pytest

from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.scoring.marks import Entity
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.votes.records import Skip
from kolisten.report.folder import write_reports
from kolisten.report.render import render_clip, render_html, render_markdown, render_summary
from kolisten.storage.votes import votes_frame
from tests.analysis.tables import crossed, dictations, typed
from tests.helpers import SENTENCES, make_vote, outside_data, write_study
from tests.report.studies import report_of

pytestmark = pytest.mark.slow

OWN = votes_frame(typed())


def written(folder, votes, study=None):
    """Every file that the report writes, by its name."""
    write_reports([report_of(votes, study, one_look=True, keep_replaced=bool(study))], folder / "out")
    return {path.name: path.read_text("utf-8-sig") for path in (folder / "out").rglob("*") if path.is_file()}


def refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


@pytest.mark.parametrize(
    ("votes", "says"),
    [
        (OWN, "alpha is easier to understand than bravo."),
        (OWN[:0], "There are no votes yet."),
        (OWN[:1], "too few listeners or sentences for an interval"),
        (OWN.assign(kind="practice"), "No votes count yet."),
        (OWN[OWN["listener"] == "L0"], "too few listeners for an interval"),
        (OWN[OWN["system"] == "alpha"], "alpha has a human CER of 0.0% (0.0% to"),
        (OWN.drop(columns="score"), "alpha is easier to understand than bravo."),
        (OWN.assign(score=7, heard=OWN["reference"]), "Cannot tell yet whether alpha or bravo is rated higher"),
        (OWN.assign(heard=""), "understood nothing"),
        (OWN.assign(first_hearing=False), "alpha is rated higher than bravo."),
        (OWN.assign(seconds=0.1), "Flagged, and still counted"),
        (OWN.assign(score=OWN["score"].where(OWN["system"] == "alpha")), "alpha has a mean score of"),
        (
            OWN.assign(score_naturalness=OWN["score"], score_clarity=5),
            "“얼마나 또렷한가요?”",
        ),
        (OWN.assign(anchor=OWN["system"] == "alpha"), "the floor set by human recordings"),
        (OWN.assign(unblinded=OWN["listener"] == "L0"), "no longer blind: 5 votes"),
        (OWN.assign(simulated=OWN["listener"] == "L0"), "5 of the 60 votes are simulated."),
        (OWN.assign(clip_sha256=OWN["listener"]), "Set aside: 50 votes on recordings that were replaced"),
        (crossed().assign(score=lambda votes: votes["score"] * 9.5 - 3), "alpha is rated higher than bravo."),
        (crossed({"a": 8, "b": 8, "c": 3}), "is rated higher than c, but cannot yet be told from"),
        (crossed({f"v{n}": n / 2 for n in range(20)}), "pairs.csv has all"),
        (dictations("네", "예", reference="네").assign(score=0.5), "alpha has a mean score of 0.50."),
    ],
)
def test_any_table_gives_a_sensible_report(tmp_path, votes, says):
    files = written(tmp_path, votes)
    assert json.loads(files["report.json"], parse_constant=refuse)["format"] == 1
    assert says in files["report.html"]
    for name in ("report.html", "report.md", "leaderboard.html", "leaderboard.csv"):
        assert not re.search(r"\b(nan|NaN|None|inf)\b", files[name].rpartition("</style>")[2])


def test_the_three_files_hold_the_same_figures_whatever_the_order_of_the_votes(tmp_path):
    files = written(tmp_path, OWN)
    bravo = json.loads(files["report.json"])["systems"][1]
    for text in (files["report.html"], files["report.md"]):
        assert f"{bravo['score_adjusted_low']:.2f} to {bravo['score_adjusted_high']:.2f}" in text
        assert f"{bravo['cer_low']:.1%} to {bravo['cer_high']:.1%}" in text
    shuffled = written(tmp_path, OWN.sample(frac=1, random_state=1))["report.md"]
    assert len(set(shuffled.splitlines()) - set(files["report.md"].splitlines())) == 1  # the hash of the file


@pytest.mark.parametrize(("column", "value"), [("heard", "요"), ("score", 0), ("sentence", "s9"), ("simulated", True)])
def test_the_hash_follows_the_votes(column, value):
    changed = OWN.astype(object)
    changed.loc[7, column] = value
    assert report_of(changed).facts.input.votes_sha256 != report_of(OWN).facts.input.votes_sha256


def test_the_first_screen_gives_the_lead_over_the_runner_up():
    document = report_of(OWN, one_look=True).document
    for finding, pair in zip(document["findings"], document["pairs"], strict=True):
        if pair["measure"] == "score":
            lead = f"{pair['difference']:.2f} ({pair['low']:.2f} to {pair['high']:.2f};"
        else:
            lead = f"{-100 * pair['difference']:.1f} points ({-100 * pair['high']:.1f} to {-100 * pair['low']:.1f};"
        assert finding["detail"].startswith(f"alpha leads bravo by {lead}")


def test_human_recordings_are_no_contender():
    votes = crossed({"human": 9, "a": 6.3, "b": 6, "c": 2})
    [finding] = report_of(votes.assign(anchor=votes["system"] == "human")).document["findings"]
    assert "human" not in finding["text"] + finding["detail"]
    assert "is rated higher than c" in finding["text"]


@pytest.mark.parametrize("scales", [{}, {"score_naturalness": OWN["score"], "score_clarity": 5}])
def test_methods_quote_the_questions_that_listeners_see(scales):
    methods = report_of(OWN.assign(**scales)).document["methods"]
    for scale in Settings(scales=[name.removeprefix("score_") for name in scales]).scales_asked:
        question, (low, high) = scale.question, scale.labels
        assert f"“{question.ko}” (Korean for “{question.en}”) from 0 ({low.en}) to 10 ({high.en})" in methods


def test_methods_give_the_settings_only_of_the_manifest_that_was_voted_on(tmp_path):
    study = load_study(write_study(tmp_path, max_plays=2))
    voted_on, earlier = (OWN.assign(manifest_sha256=sha256) for sha256 in (study.manifest_sha256, "0" * 64))
    assert "played up to 2 times" in report_of(voted_on, study, keep_replaced=True).document["methods"]
    assert "played" not in report_of(earlier, study, keep_replaced=True).document["methods"]


def test_methods_give_the_feedback_the_exclusions_and_the_scorer():
    checks = [make_vote(listener="L0", kind="attention", attention_passed=False, allowed_failures=0, reveal="answer")]
    document = report_of([*typed(reveal="answer"), *checks]).document
    for part in ("55 votes by 11", "but not the system", "We excluded 1 listener.", "5 votes of listeners who failed"):
        assert part in document["methods"]
    assert document["scorers"][0] in document["methods"]
    assert document["excluded"] == [{"listener": "L0", "checks": 1, "failed": 1, "allowed": 0, "votes": 5}]


def test_a_verdict_that_rests_on_flagged_listeners_is_on_the_first_screen():
    votes = crossed({"alpha": 5, "bravo": 5}).assign(seconds=9.0)
    hasty = votes["listener"] >= "L3"
    votes.loc[hasty, "seconds"] = 0.2
    votes.loc[hasty & (votes["system"] == "alpha"), "score"] += 3
    assert "would change 1 verdict" in render_summary(report_of(votes))


@pytest.mark.parametrize("marked", ["held_out", "restricted", "some votes", "study's clips", "study's settings"])
def test_withheld_texts_are_in_no_file(tmp_path, marked):
    entities = (Entity(text="입니다"),)
    votes = votes_frame(typed(entities=entities))
    study = load_study(write_study(tmp_path / "study"))
    if marked == "some votes":
        votes["held_out"] = votes["listener"] == "L0"
    elif marked == "study's clips":
        study = replace(study, clips=tuple(replace(clip, held_out=True) for clip in study.clips))
    elif marked == "study's settings":
        study = replace(study, settings=Settings(restricted=True))
    else:
        votes[marked] = True
    assert "입니다" in written(tmp_path, votes_frame(typed(entities=entities)))["report.json"]
    files = written(tmp_path, votes, study)
    assert json.loads(files["report.json"])["systems"][1]["cer"] > 0
    for name, text in files.items():
        quoted = text.replace("얼마나 자연스럽고 또렷한가요", "")
        assert not set(quoted) & set("".join(SENTENCES).replace(" ", "") + "네"), name
        assert "<audio" not in text


def test_coverage_counts_unheard_clips_and_skips_of_this_study_only(tmp_path):
    study = load_study(write_study(tmp_path))
    skip = {"listener": "L", "time": make_vote().time, "system": "bravo", "sentence": "s2", "clip_sha256": ""}
    skips = [Skip(skip_id="1", study="tones", **skip), Skip(skip_id="2", study="pilot", **skip)]
    document = report_of(
        [make_vote(clip_sha256=study.clips[0].sha256), make_vote(study="pilot"), *skips], study
    ).document
    coverage = pd.DataFrame(document["coverage"]["systems"]).set_index("system")
    assert coverage[["clips", "heard", "skips"]].to_numpy().tolist() == [[5, 1, 0], [5, 0, 1]]


def test_comments_are_shown_to_the_organiser_and_written_to_no_file(tmp_path):
    votes = [*typed(), make_vote(comment="<b>my own remark</b>")]
    assert not [name for name, text in written(tmp_path, votes).items() if "remark" in text]
    report = report_of(votes)
    assert "remark" not in report._repr_html_()
    for page in (render_html(report, comments=True), render_clip(report, "alpha", "s1")):
        assert "&lt;b&gt;my own remark" in page


def test_colour_marks_only_what_is_settled():
    def marked(means):
        return re.findall(r'<td class="number (best|worse)"', render_html(report_of(crossed(means))))

    assert marked({"a": 8, "b": 3}) == ["best", "worse"]
    assert marked({"a": 8, "b": 8, "c": 3}) == ["worse"]
    assert marked({"a": 5, "b": 5}) == []


def test_order_figures_and_verdict_agree_when_panels_drift(tmp_path, kolisten):
    summary = kolisten("report", outside_data("tables/drifting_panels.csv")).out
    page = (tmp_path / "report/report.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (first|second|third|fourth) \| [^|]+ \| \W*(\d\.\d\d)", page, re.MULTILINE)
    assert (len(rows), rows[0][0], rows) == (4, "first", sorted(rows, key=lambda row: row[1], reverse=True))
    assert "first is rated higher than" in summary
    assert re.findall(r"^ +(\d\.\d\d) ", summary, re.MULTILINE) == [value for _, value in rows]


def test_the_shipped_studys_report_is_short_and_answers_the_three_questions(tmp_path, kolisten):
    assert kolisten("simulate", "--listeners", 40, "--out", "votes.csv").code == 0
    summary = kolisten("report", "votes.csv").out
    page = (tmp_path / "report/report.md").read_text(encoding="utf-8")
    assert len(page.split()) <= 2000
    for text in (summary, page.partition("\n## ")[0]):
        assert re.search(r"Which voice is better.*Does ASR agree.*spelling.*Which words fail", text, re.DOTALL)
    assert "| System | Mean score, adjusted | Human CER | ASR CER |" in page


def test_clips_can_be_played_only_where_an_address_is_given():
    report = report_of(OWN)
    assert "<audio" not in render_html(report)
    assert 'src="clip?bravo&amp;s1"' in render_html(report, lambda system, sentence: f"clip?{system}&{sentence}")


def test_users_text_stays_text_in_markdown_and_the_terminal():
    name = "<b>a|b</b> [x](http://y) *z* `c`\n# \x1b[31m"
    report = report_of(OWN.replace({"system": {"bravo": name}}))
    escaped = "&lt;b&gt;a\\|b&lt;/b&gt; \\[x\\](http\\://y) \\*z\\* \\`c\\` \\# "
    assert f"| {escaped}" in render_markdown(report)
    assert "<b>" not in render_markdown(report)
    assert "\x1b" not in render_summary(report)
