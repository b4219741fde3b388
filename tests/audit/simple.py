"""The leaderboard's rules and layout, written again from their description. Nothing here imports the project."""

import csv
import hashlib
import json
import string
import unicodedata

DELETED = string.punctuation + "…·“”‘’「」『』〈〉《》、。，．！？～"
ANSWERS = [
    ("삼십 분 기다리세요 | 30분 기다리세요", "30분 기다리세오"),  # 1/8 of 8
    ("오늘은 12월 25일입니다 | 오늘은 십이월 이십오일입니다", "오늘은 십이월 이십오일입니까"),  # 1/13 of 12
    ("내과는 왼쪽입니다.", "내과는 왼쪽입니다"),
    ("네", "네 네 네 네"),  # a rate above 1
    ("약은 세 번 드세요", ""),
    ('"CT" 촬영, 3층!', "ct 촬영 사층"),
    ("영수증을 드릴게요", "NA"),
]


def normalise(text):
    return "".join(c for c in unicodedata.normalize("NFC", text).lower() if c not in DELETED and not c.isspace())


def edits(a, b):
    above = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        row = [i]
        for j, y in enumerate(b, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y)))
        above = row
    return above[-1]


def canonical(ref, hyp):
    spellings = [normalise(spelling) for spelling in ref.split(" | ")]
    rate = min(edits(spelling, normalise(hyp)) / len(spelling) for spelling in spellings)
    return rate * len(spellings[0]), len(spellings[0])


def legacy(ref, hyp):
    counts = [(edits(normalise(s), normalise(hyp)), len(normalise(s))) for s in ref.split(" | ")]
    return min(counts, key=lambda count: count[0])


def pooled(answers, rule=canonical):
    errors, lengths = zip(*(rule(ref, hyp) for ref, hyp in answers), strict=True)
    return sum(errors) / sum(lengths)


def digest(cell):
    return hashlib.sha256(cell.encode("utf-8")).hexdigest()[:16]


def ledger_rows(answers=ANSWERS, rule=canonical, hashed=False):
    rows = []
    for idx, (ref, hyp) in enumerate(answers):
        errors, length = rule(ref, hyp)
        reference = {"ref_sha256": digest(ref)} if hashed else {"ref": ref}
        counts = {"cer_err": errors, "cer_len": length, "cer": errors / length}
        rows.append({"idx": idx, **reference, "hyp": hyp, **counts, "proc_s": 0.5})
    return rows


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_run(parent, name="run_1", answers=ANSWERS, rule=canonical, hashed=False, **summary):
    run = parent / name
    run.mkdir(parents=True)
    figures = {"n": len(answers), "cer": round(pooled(answers, rule), 4), "wer": 0.5, "rtf": 0.1}
    summary = {"model": "org/whisper", "dataset": "clinic", **figures, **summary}
    (run / "summary.json").write_text(json.dumps(summary), encoding="utf-8")
    (run / "run.log").write_text("character error rate computed\n")
    write_rows(run / f"transcripts__{summary['model'].replace('/', '_')}.csv", ledger_rows(answers, rule, hashed))
    return run


def ledger_of(run):
    [ledger] = run.glob("transcripts__*.csv")
    return ledger


def change_cell(path, row, column, value):
    rows = read_rows(path)
    assert rows[row][column] != str(value)
    rows[row][column] = value
    write_rows(path, rows)


def change_json(path, change):
    document = json.loads(path.read_text(encoding="utf-8"))
    change(document)
    path.write_text(json.dumps(document), encoding="utf-8")
