import re
import shutil
import subprocess
from dataclasses import replace
from itertools import chain
from statistics import mean

import pytest
from matplotlib import font_manager, image

from kolisten.evaluation.asr.transcripts.matching import store_metric
from kolisten.report.folder import write_reports
from kolisten.report.paper.figures import COLUMN_INCHES, hangul_font
from kolisten.report.paper.latex import escape_latex
from tests.analysis.tables import crossed
from tests.asr.constructed import NUMERIC, in_digits, recognise, slip
from tests.helpers import outside_data
from tests.report.studies import QUALITY, document_in, judgements, report_of, store, study_of, version_of

AWKWARD = r"[v2]_a&b 5% #1 $x^$ {y} ~\input{z} <é|α>--"


def paper_of(report, folder):
    warnings = []
    write_reports([report], folder.parent, paper=True, warn=warnings.append)
    return " ".join(warnings)


@pytest.fixture
def paper(tmp_path):
    (folder := tmp_path / "out" / "paper").mkdir(parents=True)
    return folder


def typeset(folder):
    """The text of the compiled paper.tex."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex or pdftotext is not installed")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if "kotex.sty' not found" in log.stdout:
        pytest.skip("kotex is not installed")
    assert log.returncode == 0, log.stdout[-1500:]
    assert "Overfull \\hbox" not in log.stdout
    return subprocess.run(["pdftotext", "-layout", "paper.pdf", "-"], cwd=folder, capture_output=True).stdout.decode()


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("a_b", r"a\_b"),
        ("50% & #1", r"50\% \& \#1"),
        (r"\x{}", r"{\textbackslash}x\{\}"),
        ("a--b", "a-{}-b"),
        ("한\n글", "한 글"),
    ],
)
def test_users_text_stays_text(text, latex):
    assert escape_latex(text) == latex


def test_significance_is_marked_by_the_stated_rule_and_figures_are_grey_at_column_width(paper):
    report = report_of(crossed({"a": 8, "b": 8, "c": 3}).assign(simulated=True))
    for name in ("pairs-cer.tex", "methods.tex", "paper.tex"):
        (paper / name).write_text("% Shows every table and figure of this folder, for an earlier report")
    (paper / "methods-draft.tex").write_text("the author's own")
    assert paper_of(report, paper) == ""
    assert {path.name for path in paper.iterdir()} == {
        *("paper.tex", "methods.tex", "systems.tex", "pairs-score.tex", "methods-draft.tex"),
        *(f"{name}-score.{ending}" for name in ("systems", "pairs") for ending in ("pdf", "png")),
    }
    table = (paper / "systems.tex").read_text(encoding="utf-8")
    rows = {line[1]: line for line in table.splitlines() if line.startswith("{")}
    assert [name for name, line in rows.items() if "*" in line] == ["c"]
    assert r"\textbf" not in table  # a and b cannot be told apart
    assert f"{report.facts.systems[2]['score_low']:.2f}" in rows["c"]
    assert "after Holm's correction." in table
    pixels = image.imread(paper / "systems-score.png")
    assert pixels.shape[1] == round(COLUMN_INCHES * 300)
    assert (pixels[..., :3].max(axis=2) == pixels[..., :3].min(axis=2)).all()


@pytest.mark.slow
def test_awkward_names_compile_and_read_as_they_were_typed(paper):
    paper_of(report_of(crossed({AWKWARD: 8, "*plain": 4})), paper)
    text = typeset(paper)
    for part in ("[v2]", "a&b 5% #1 $x", "\\input{z}", "*plain"):
        assert part in text


@pytest.mark.slow
def test_a_korean_paper_compiles_with_hangul_in_its_figures(tmp_path, paper):
    if not hangul_font():
        pytest.skip("no Korean font is installed")
    report = replace(report_of(judgements(study_of(tmp_path / "study", "ab"))), language="ko")
    warned = paper_of(report, paper)
    assert ("kotex" in warned, "boxes" in warned) == (True, False)
    assert "A의 선호율" in typeset(paper)


def test_without_a_hangul_font_the_tables_are_written_and_the_cause_is_named(paper, monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    warned = paper_of(report_of(crossed({"가람": 8, "나래😀": 4})), paper)
    assert "no installed font has it. Install a Korean font" in warned
    assert "pdflatex may not be able to set these characters: 😀." in warned
    assert {path.suffix for path in paper.iterdir()} == {".tex"}


def test_a_table_gives_adjusted_scores_where_plain_means_would_contradict_the_verdicts(tmp_path, kolisten):
    votes = outside_data("tables/drifting_panels.csv")
    assert kolisten("report", votes, "--paper").code == 0
    table = (tmp_path / "report/paper/systems.tex").read_text(encoding="utf-8")
    assert "Mean score, adjusted" in table
    assert re.findall(r"^\{(\w+)\}", table, re.MULTILINE)[0] == "first"


@pytest.fixture
def programme(tmp_path):
    studies = [study_of(tmp_path / test, test, recruitment="students") for test in ("mos", "smos", "cmos")]
    votes = {study.id: judgements(study, 20 if study.id == "mos" else 18) for study in studies}
    store([*map(version_of, studies), *chain(*votes.values())], tmp_path / "data")
    return votes


def test_several_studies_give_one_table_that_matches_the_votes_and_one_methods_text(tmp_path, kolisten, programme):
    done = kolisten("report", "--study", "mos", "--study", "smos", "--study", "cmos", "--paper", "--one-look")
    assert done.code == 0, done.err
    folder = tmp_path / "report"
    table = (folder / "paper/systems.tex").read_text(encoding="utf-8")
    assert "System & MOS & SMOS & CMOS" in table
    for system in QUALITY:
        [row] = [line for line in table.splitlines() if line.startswith(f"{{{system}}}")]
        for test, cell in zip(programme, row.split(" & ")[1:], strict=True):
            [own] = [each for each in document_in(folder / test)["systems"] if each["system"] == system]
            value = own["score"] if test == "cmos" else mean(v.score for v in programme[test] if v.system == system)
            assert all(f"{abs(number):.2f}" in cell for number in (value, own["score_low"], own["score_high"]))
            assert ("textbf" in cell, "*" in cell) == (system == "alpha", system != "alpha")
    methods = (folder / "paper/methods.tex").read_text(encoding="utf-8")
    assert "20 listeners took part, of whom 18 counted in every test" in methods
    assert [methods.count(words) for words in ("Recruitment: students", "Holm", "We used the")] == [1, 1, 3]
    assert 'href="smos/report.html"' in (folder / "report.html").read_text(encoding="utf-8")
    assert "SMOS" in typeset(folder / "paper")


def test_a_joint_report_replaces_the_earlier_one_whole(tmp_path, kolisten, programme):
    assert kolisten("report", "--study", "mos", "--study", "cmos").code == 0
    (tmp_path / "report/mos/notes.txt").write_text("the author's own")
    assert kolisten("report", "--study", "smos").code == 0
    assert [path.name for path in (tmp_path / "report").glob("*mos/**/*")] == ["notes.txt"]
    assert not (tmp_path / "report/cmos").exists()


def test_the_paper_says_whether_asr_agrees_by_a_recogniser_or_by_the_owners_own_rate(tmp_path, paper):
    study = study_of(tmp_path / "study", "mos", NUMERIC[:5])
    votes = judgements(study, 20)
    store_metric(study, "board_cer", {clip: QUALITY[clip.system] for clip in study.clips})
    paper_of(report_of(votes, study), paper)
    assert r"No: board\_cer does not order the systems as people do." in (paper / "asr.tex").read_text("utf-8")
    recognise(study, "whisper", lambda clip: slip(in_digits(clip.text)))
    paper_of(report_of(votes, study), paper)
    assert "{alpha} & {30.0} & {20.0} & {10.0}" in (paper / "asr.tex").read_text("utf-8")


def test_the_paper_of_an_open_study_has_the_intervals_of_the_organisers_page(tmp_path, paper):
    report = report_of(judgements(study_of(tmp_path / "study", systems=("alpha", "bravo")), 6))
    paper_of(report, paper)
    [system, _], [pair] = report.facts.systems, report.facts.pairs
    assert report.facts.looks.sequential
    assert f"{system['score_adjusted_low']:.2f}, " in (paper / "systems.tex").read_text("utf-8")
    assert f"{pair['low']:+.2f}, {pair['high']:+.2f}".replace("-", "$-$") in (paper / "pairs-score.tex").read_text(
        "utf-8"
    )
