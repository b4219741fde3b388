"""The English scorer's accuracy and speed beside jiwer with Whisper's normaliser. It exits with 1 if it is slower.

python -m benchmarks.scoring_english [LJ_SPEECH_METADATA.txt | DICTATIONS.csv ...]
"""

import csv
import random
import sys
import time
from pathlib import Path

import jiwer
from num2words import num2words
from whisper_normalizer.english import EnglishTextNormalizer

from kolisten.evaluation.scoring.english.scorer import ENGLISH
from tests.scoring.pairs import DATA, Pair, read_kss, read_pairs

ROUNDS, PAIRS = 5, 300
WORDS = "the a nurse will bring your new card to our front desk before lunch and then call home again".split()  # noqa: SIM905
TEMPLATES = [
    "The fee is ${0} and the desk on floor {1} opens at noon.",
    "About {0} people came on April {1} to hear her speak.",
    "In {2} the town had {0} houses and {1} shops.",
]
normalise = EnglishTextNormalizer()


def whisper(reference, heard):
    counts = jiwer.process_words(normalise(reference), normalise(heard))
    right, wrong = counts.hits, counts.substitutions + counts.deletions
    return wrong + counts.insertions, right + wrong


def kolisten():
    """A new scorer, which has prepared no sentence."""
    scorer = ENGLISH.make_scorer(ENGLISH, "")

    def count(reference, heard):
        result = scorer.score(reference, heard)
        return result.word_errors, result.word_length

    return count


def misheard(text, rng):
    words = text.split()
    words[rng.randrange(len(words))] = rng.choice(WORDS)
    return " ".join(words)


def made_up(kind, rng):
    if kind == "words alone":
        reference = " ".join(rng.choices(WORDS, k=12))
        return Pair(kind, reference, misheard(reference, rng), False)
    template, numbers = rng.choice(TEMPLATES), (rng.randrange(2, 5000), rng.randint(2, 28), rng.randint(1700, 2030))
    heard = template.format(*(map(num2words, numbers) if kind == "digits against words" else numbers))
    return Pair(kind, template.format(*numbers), misheard(heard, rng), False)


def microseconds(count, pairs):
    start = time.process_time()
    for pair in pairs:
        count(pair.reference, pair.heard)
    return (time.process_time() - start) / len(pairs) * 1e6


def is_faster(name, batches):
    rounds = [(microseconds(kolisten(), pairs), microseconds(whisper, pairs)) for pairs in batches]
    own, peer = (min(times) for times in zip(*rounds, strict=True))
    print(f"  {name:<36}{own:6.0f} µs, jiwer with Whisper's normaliser {peer:6.0f} µs: {peer / own:4.1f} times as fast")
    return own <= peer


def read(path):
    if path.suffix != ".csv":
        return read_kss(path)
    with path.open(encoding="utf-8", newline="") as file:
        return [Pair("", row["reference"], row["heard"], None) for row in csv.DictReader(file)]


def accuracy(name, pairs):
    for scorer, count in (("kolisten", kolisten()), ("Whisper's normaliser", whisper)):
        counts = [count(pair.reference, pair.heard) for pair in pairs]
        if pairs[0].same is None:
            print(f"  {name:<36}{scorer:<22}WER {sum(errors for errors, _ in counts) / sum(n for _, n in counts):.2%}")
            continue
        right = [pair.same for pair, (errors, _) in zip(pairs, counts, strict=True) if (errors == 0) == pair.same]
        same = sum(pair.same for pair in pairs)
        print(f"  {name:<36}{scorer:<22}{right.count(True)}/{same} same, {right.count(False)}/{len(pairs) - same} not")


if __name__ == "__main__":
    files = {path.name: read(path) for path in map(Path, sys.argv[1:])}
    print("Accuracy")
    for name, pairs in {"english_unseen.txt": read_pairs(DATA / "english_unseen.txt"), **files}.items():
        accuracy(name, pairs)
    print("Speed of WER, on pairs that do not repeat")
    rng, kinds = random.Random(0), ("words alone", "digits against words", "digits against digits")
    sets = {kind: [[made_up(kind, rng) for _ in range(PAIRS)] for _ in range(ROUNDS)] for kind in kinds}
    sets |= {name: [pairs[start::ROUNDS] for start in range(ROUNDS)] for name, pairs in files.items()}
    met = [is_faster(name, batches) for name, batches in sets.items()]
    sys.exit(0 if all(met) else 1)
