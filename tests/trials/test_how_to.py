"""The manual's pages on wrong words, the release gate and the table of votes."""

import csv
import json
import re
from pathlib import Path

from kolisten.environment import SHIPPED_STUDY
from kolisten.evaluation.building.copies import demo_study
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.trials import trial_kind_for
from kolisten.evaluation.votes.columns import COLUMNS
from tests.helpers import ROOT, write_study, write_tone
from tests.manual import follow
from tests.web.routes.site import Site, sentences

SENTENCES = [
    *("보험은 어디서 확인하나요", "보험이 적용됩니다", "보험을 바꾸셨나요"),
    *("처방전을 받아 가세요", "처방전은 여기 있습니다"),
    *(f"{number}번 창구로 오세요" for number in range(1, 16)),
]  # fmt: skip
FAULTS = {"v1": ("보험", "처방전"), "v2": ("처방전",)}


def test_finding_wrong_words(tmp_path, kolisten):
    Path("sentences.csv").write_text("id,text\n" + "".join(f"s{n},{t}\n" for n, t in enumerate(SENTENCES)), "utf-8")
    for release, base in (("v1", 200), ("v2", 600)):
        for number in range(len(SENTENCES)):
            write_tone(tmp_path / release / f"s{number}.wav", base + 10 * number, seconds=1)

    def proofread(folder, *_):
        site = Site(Path(folder), tmp_path / "data")
        for _ in range(5):
            visitor = site.visitor()
            visitor.call("deal")
            while visitor.state["stage"] == "trial":
                wrong = FAULTS[visitor.clips[0].system]
                visitor.vote(marks=[at for at, word in enumerate(visitor.trial["words"]) if word.startswith(wrong)])
        site.stop()

    *_, gate = follow("find-wrong-words", kolisten, exits=(0, 3), serve=proofread, transcribe=lambda *_: None)
    report = json.loads(Path("report/report.json").read_bytes())
    assert {row["word"]: row["status"] for row in report["word_changes"]} == {"보험": "fixed", "처방전": "still_wrong"}
    assert {row["system"]: round(row["fault_rate"], 6) for row in report["systems"]} == {"v1": 5 / 20, "v2": 2 / 20}
    with Path("report/words.csv").open(encoding="utf-8-sig") as file:
        faulty = {(row["system"], row["word"]) for row in csv.DictReader(file) if row["faulty"].lower() == "true"}
    assert faulty == {(system, word) for system, words in FAULTS.items() for word in words}
    assert "v2" in gate.out


def test_the_demo_shows_words_and_steers_by_the_shipped_transcripts(tmp_path):
    study = load_study(demo_study(SHIPPED_STUDY, "proofread", tmp_path))
    kind = trial_kind_for(study)
    assert all("".join(kind.text_of(item.clips).words) == item.text for item in kind.items("test"))
    assert list((study.folder / "transcripts").glob("*.jsonl"))


def test_gating_a_release(tmp_path, kolisten):
    write_study(tmp_path / "study", sentences(60), ("new", "old"), test="mos")

    def export(file):
        return kolisten("simulate", "study", "--difference", 0.3, "--listeners", 40, "--out", file)

    plan, _, _, gate = follow(
        "release-gate", kolisten, export=export, simulate=lambda *given: kolisten("simulate", *given, "--runs", 20)
    )
    assert "A score margin of 0.3 is passed at least 80% of the time" in plan.out
    assert re.fullmatch(r"Pass: new is within the margin of old\. .*Study: tones.* assumes one look\.\n", gate.out)


def test_the_reference_names_every_column():
    page = (ROOT / "docs/reference/votes.md").read_text(encoding="utf-8").partition("## The table of votes")[2]
    assert set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]*", page, re.MULTILINE)))) == set(COLUMNS)
