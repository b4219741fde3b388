"""The scorer's speed and accuracy beside its peers'. The exit code is 1 if a target is missed.

python -m benchmarks.scoring [PAIRS.jsonl | KSS_TRANSCRIPT.txt ...]
"""

import csv
import importlib.util
import random
import re
import sys
import time
from functools import partial
from pathlib import Path

import jiwer
import nlptutti

from kolisten.evaluation.scoring.folding import fold
from kolisten.evaluation.scoring.korean.numerals import native, sino
from kolisten.evaluation.scoring.languages import scorer_for
from kolisten.evaluation.scoring.leaderboard import normalise
from tests.helpers import ROOT
from tests.scoring.pairs import DATA, read_jsonl, read_kss, read_pairs, with_numerals_swapped

ROUNDS = 5
SHORT_ROUNDS = 40
PAIRS = 1500
ANSWER_LIMIT = 200
SYLLABLES = "가나다라마바사아자하고노도로모보소오조이기니디리미시지에서은는을를"

# Each slot is a number and its counter.
TEMPLATES = [
    "오늘 진료비는 {won}이고 수납은 {floor}에서 합니다.",
    "다음 예약은 {month} {day} 오후 {hour}입니다.",
    "이 약은 식후 {minutes}에 {pills}씩 드세요.",
    "앞에 {people}이 계셔서 {minutes}쯤 걸립니다.",
    "검사비 {won}을 {window} 창구에 내 주세요.",
]
SLOTS = {
    "won": (range(100, 2_000_000, 100), "원", sino),
    "floor": (range(1, 20), "층", sino),
    "month": ((1, 2, 3, 4, 5, 7, 8, 9, 11, 12), "월", sino),
    "day": (range(1, 29), "일", sino),
    "hour": (range(1, 13), "시", native),
    "minutes": (range(5, 60), "분", sino),
    "pills": (range(1, 9), "알", native),
    "people": (range(1, 40), "명", native),
    "window": (range(1, 30), "번", sino),
}
HOSTILE = {
    "3번 7분 2대 ...": lambda rng: f"{rng.randint(1, 9)}{rng.choice('번분대장')}",
    "37번 82분 ...": lambda rng: f"{rng.randint(11, 99)}{rng.choice('번분대장')} ",
    "705 1010 ...": lambda rng: f"{rng.randint(100, 9999)} ",
    "2~3번 7~8분 ...": lambda rng: f"{(low := rng.randint(1, 8))}~{low + 1}{rng.choice('번분')}",
    "21-59번 38-64분 ...": lambda rng: f"{rng.randint(21, 49)}-{rng.randint(51, 99)}{rng.choice('번분')}",
    "21-22명 38-39명 ...": lambda rng: f"{(low := rng.randint(21, 98))}-{low + 1}명",
    "3-111번 7-152분 ...": lambda rng: f"{rng.randint(1, 9)}-{rng.randint(101, 199)}{rng.choice('번분')}",
    "0.0030 0.0070 ...": lambda rng: f"0.00{rng.randint(1, 9)}0 ",
    "1-2pm 7-9pm ...": lambda rng: f"{rng.randint(1, 9)}-{rng.randint(1, 9)}pm",
    "-3℃-8℃ ...": lambda rng: f"-{rng.randint(1, 9)}℃",
    "one run of digits": lambda rng: rng.choice("0001"),
}


def mishear(text, rng):
    """One to three syllables replaced or lost."""
    letters = list(text.rstrip(".?"))
    hangul = [index for index, letter in enumerate(letters) if "가" <= letter <= "힣"]
    for index in rng.sample(hangul, rng.randint(1, 3)):
        letters[index] = rng.choice([*SYLLABLES, ""])
    return "".join(letters)


def shipped_sentences():
    with (ROOT / "audio" / "sentences.csv").open(encoding="utf-8-sig", newline="") as file:
        return [(row["text"], tuple(filter(None, row["variants"].split(" | ")))) for row in csv.DictReader(file)]


def shipped_answer(sentences, rng):
    """An answer to a sentence of the shipped study. Half of those with a number have it in digits."""
    reference, variants = rng.choice(sentences)
    return reference, mishear(rng.choice([reference, *variants]), rng), variants


def number_answer(rng):
    """A new sentence with two or three numbers, in digits on one side or both."""
    digits, hangul = {}, {}
    for slot, (values, counter, reading) in SLOTS.items():
        value = rng.choice(values)
        digits[slot], hangul[slot] = f"{value:,}{counter}", f"{reading(value)[0]} {counter}"
    template, name = rng.choice(TEMPLATES), "".join(rng.choices(SYLLABLES, k=3))
    sides = rng.choice([(digits, hangul), (hangul, digits), (digits, digits)])
    reference, heard = (f"{name} 님, {template.format(**side)}" for side in sides)
    return reference, mishear(heard, rng), ()


def hostile_answer(sentences, token, rng):
    reference, variants = rng.choice(sentences)
    return reference, fold("".join(token(rng) for _ in range(ANSWER_LIMIT)))[:ANSWER_LIMIT], variants


def fresh(make, count, seen):
    """Pairs that no earlier round has had."""
    cases = []
    while len(cases) < count:
        if (case := make()) not in seen:
            seen.add(case)
            cases.append(case)
    return cases


def microseconds(score, cases):
    start = time.process_time()
    for case in cases:
        score(*case)
    return (time.process_time() - start) / len(cases) * 1e6


def side_by_side(*contenders):
    """The best round of each (score, make, count), in microseconds a pair. The rounds take turns."""
    rounds, seen = [], set()
    for _ in range(ROUNDS):
        batches = {make: fresh(make, count, seen) for _, make, count in contenders}
        rounds.append([microseconds(score, batches[make]) for score, make, _ in contenders])
    return [min(times) for times in zip(*rounds, strict=True)]


def short_pairs_side_by_side(language):
    """The pairs of korean_cases.jsonl. Each round has a new scorer, which has prepared none of the references."""
    cases = [(pair.reference, pair.heard) for pair in read_jsonl(DATA / "korean_cases.jsonl")]
    rounds = []
    for _ in range(SHORT_ROUNDS):
        scorer = language.make_scorer(language, "")
        own = microseconds(lambda *case, scorer=scorer: scorer.score(*case).cer, cases)
        rounds.append((own, microseconds(nlptutti_cer, cases)))
    return [min(times) for times in zip(*rounds, strict=True)]


def nlptutti_cer(reference, heard, variants=()):
    return nlptutti.get_cer(reference, heard, rate_mode="standard")["cer"]


def ko_speech_tools_cer():
    """CER after that package's number reader, which needs MeCab's tags."""
    from ko_speech_tools.g2p.numerals import convert_num
    from ko_speech_tools.g2p.utils import annotate
    from mecab_ko import Tagger

    tagger = Tagger()

    def read(text):
        return normalise(re.sub("/[BEJP]", "", convert_num(annotate(text, tagger))))

    def cer(reference, heard):
        try:
            return jiwer.cer(read(reference), read(heard))
        except UnboundLocalError:  # its reader fails past 16 digits: such a pair is scored as written
            return jiwer.cer(normalise(reference), normalise(heard))

    return cer


def report(label, figures, met):
    print(f"  {label:<24}{figures}  {'ok' if met else 'MISSED'}")
    return met


def report_speed(label, own, peer, target):
    figures = f"{own:6.1f} µs, nlptutti {peer:6.1f} µs: {peer / own:5.1f} times as fast (target {target})"
    return report(label, figures, peer / own >= target)


def measure_speed(scorer):
    def ours(*case):
        return scorer.score(*case).cer

    rng, sentences, met = random.Random(0), shipped_sentences(), []
    print("Speed, on pairs that do not repeat")
    for label, make, target in (
        ("like the shipped study", partial(shipped_answer, sentences, rng), 25),
        ("all with numbers", partial(number_answer, rng), 6),
    ):
        met.append(report_speed(label, *side_by_side((ours, make, PAIRS), (nlptutti_cer, make, PAIRS)), target))
    met.append(report_speed("short, full of numbers", *short_pairs_side_by_side(scorer.language), 6))

    print(f"Answers of {ANSWER_LIMIT} characters, against ordinary answers in digits to the same sentences")
    numeric = [(text, variants) for text, variants in sentences if any(map(str.isdigit, "".join(variants)))]

    def ordinary():
        reference, variants = rng.choice(numeric)
        return reference, mishear(next(v for v in variants if any(map(str.isdigit, v))), rng), variants

    for label, token in HOSTILE.items():
        worst, usual = side_by_side((ours, partial(hostile_answer, numeric, token, rng), 40), (ours, ordinary, 500))
        figures = f"{worst:6.0f} µs, ordinary {usual:6.1f} µs: {worst / usual:5.0f} answers' worth (target 200)"
        met.append(report(label, figures, worst / usual <= 200))
    return all(met)


def measure_accuracy(scorer):
    peers = {
        "kolisten": lambda reference, heard: scorer.score(reference, heard).cer,
        "nlptutti": nlptutti_cer,
        "jiwer, normalised": lambda reference, heard: jiwer.cer(normalise(reference), normalise(heard)),
    }
    if importlib.util.find_spec("ko_speech_tools"):
        peers["ko-speech-tools"] = ko_speech_tools_cer()
    sets = {"unseen.txt": read_pairs(DATA / "unseen.txt")}
    for path in [DATA / "korean_cases.jsonl", *map(Path, sys.argv[1:])]:
        if path.suffix == ".jsonl":
            sets[path.name] = read_jsonl(path)
        else:
            sets[path.name] = [*read_kss(path), *with_numerals_swapped(read_kss(path))]
    for name, pairs in sets.items():
        print(f"Accuracy on {name}: the same scored 0, different scored above 0")
        for peer, cer in peers.items():
            right = [pair.same for pair in pairs if (cer(pair.reference, pair.heard) == 0) == pair.same]
            same = sum(pair.same for pair in pairs)
            print(f"  {peer:<24}{right.count(True):4}/{same:<5}{right.count(False):4}/{len(pairs) - same}")


if __name__ == "__main__":
    measure_accuracy(scorer_for())
    sys.exit(0 if measure_speed(scorer_for()) else 1)
