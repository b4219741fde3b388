import shutil
import subprocess
from dataclasses import replace

import pytest
from matplotlib import font_manager, image

from kolisten.report.build import build_report
from kolisten.report.latex import escape_latex
from kolisten.report.paper import write_paper
from kolisten.report.paper_figures import COLUMN_INCHES, hangul_font
from tests.analysis.tables import crossed
from tests.manual import follow
from tests.report.studies import judgements, report_of, study_of

AWKWARD = r"[v2]_a&b 5% #1 $x^$ {y} ~\input{z} <é|α>--"


def paper_of(report, folder):
    warnings = []
    write_paper(report, folder, warnings.append)
    return " ".join(warnings)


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


def test_significance_is_marked_by_the_stated_rule_and_figures_are_grey_at_column_width(tmp_path):
    report = build_report(crossed({"a": 8, "b": 8, "c": 3}).assign(simulated=True))
    (tmp_path / "pairs-cer.tex").write_text("from an earlier report")
    (tmp_path / "notes.txt").write_text("the author's own")
    assert paper_of(report, tmp_path) == ""
    assert {path.name for path in tmp_path.iterdir()} == {
        *("paper.tex", "methods.tex", "systems.tex", "pairs-score.tex", "notes.txt"),
        *(f"{name}-score.{ending}" for name in ("systems", "pairs") for ending in ("pdf", "png")),
    }
    table = (tmp_path / "systems.tex").read_text(encoding="utf-8")
    rows = {line[1]: line for line in table.splitlines() if line.startswith("{")}
    assert [name for name, line in rows.items() if "*" in line] == ["c"]
    assert r"\textbf" not in table  # a and b cannot be told apart
    assert f"{report.facts.systems[2]['score_low']:.2f}" in rows["c"]
    assert "after Holm's correction. Simulated votes" in table
    pixels = image.imread(tmp_path / "systems-score.png")
    assert pixels.shape[1] == round(COLUMN_INCHES * 300)
    assert (pixels[..., :3].max(axis=2) == pixels[..., :3].min(axis=2)).all()


@pytest.mark.slow
def test_awkward_names_compile_and_read_as_they_were_typed(tmp_path):
    paper_of(build_report(crossed({AWKWARD: 8, "*plain": 4})), tmp_path)
    text = typeset(tmp_path)
    for part in ("[v2]", "a&b 5% #1 $x", "\\input{z}", "*plain"):
        assert part in text


@pytest.mark.slow
def test_a_korean_paper_compiles_with_hangul_in_its_figures(tmp_path):
    if not hangul_font():
        pytest.skip("no Korean font is installed")
    report = replace(report_of(judgements(study_of(tmp_path / "study", "ab"))), language="ko")
    warned = paper_of(report, tmp_path / "paper")
    assert ("kotex" in warned, "boxes" in warned) == (True, False)
    assert "A의 선호율" in typeset(tmp_path / "paper")


def test_without_a_hangul_font_the_tables_are_written_and_the_cause_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    warned = paper_of(build_report(crossed({"가람": 8, "나래😀": 4})), tmp_path)
    assert "no installed font has it. Install a Korean font" in warned
    assert "pdflatex may not be able to set these characters: 😀." in warned
    assert {path.suffix for path in tmp_path.iterdir()} == {".tex"}


@pytest.mark.slow
def test_the_how_to_gives_a_paper(kolisten, tmp_path):
    follow("write-a-paper", kolisten)
    assert "Simulated votes" in (tmp_path / "results/paper/systems.tex").read_text(encoding="utf-8")
    assert '<html lang="ko">' in (tmp_path / "results-ko/report.html").read_text(encoding="utf-8")
