"""How many of the words that are called faulty are not, in simulated dictations with a typo in one answer of five.

python -m benchmarks.words [STUDIES]
"""

import sys
from random import Random

import pandas as pd

import kolisten

WORDS, WORDS_IN_A_SENTENCE, FAULTY_WORDS = 1500, 6, 15
TYPOS = 0.2  # of the answers, on average. Listeners range from a quarter of that to nearly twice as many.
MISHEARD = 0.7  # of the hearings of a faulty word; otherwise the listener types the word that was meant
MOST_FALSE = 0.05
DESIGNS = [(2000, 5, 2000), (500, 10, 1500), (100, 60, 1200), (100, 5, 500)]  # sentences, listeners, answers
_SYLLABLES = "각난덕람몰북산억준청칸털풍학경논댐롱민밭숲엽족춘"
_PARTICLES = ("", "은", "이", "을", "에서")


def mistyped(word, rng):
    place = rng.randrange(len(word))
    return word[:place] + rng.choice(_SYLLABLES.replace(word[place], "")) + word[place + 1 :]


def dictations(sentences, listeners, answers, seed):
    """The votes, and the faulty words. Words are as common as Zipf's law makes them."""
    rng = Random(seed)
    words = list(dict.fromkeys("".join(rng.choices(_SYLLABLES, k=rng.choice((2, 3, 3, 4)))) for _ in range(WORDS)))
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    texts = [
        [(word, rng.choice(_PARTICLES)) for word in rng.choices(words, weights, k=WORDS_IN_A_SENTENCE)]
        for _ in range(sentences)
    ]
    said = sorted({word for text in texts for word, _ in text}, key=words.index)
    faulty = {word: mistyped(word, rng) for word in rng.sample(said[20:300], FAULTY_WORDS)}
    typos, rows = [TYPOS * (0.25 + 1.5 * number / (listeners - 1)) for number in range(listeners)], []
    for answer in range(answers):
        sentence = answer % sentences
        listener = (sentence * (answers // sentences) + answer // sentences) % listeners
        heard = [faulty[word] if word in faulty and rng.random() < MISHEARD else word for word, _ in texts[sentence]]
        if rng.random() < typos[listener]:
            place = rng.randrange(len(heard))
            heard[place] = mistyped(heard[place], rng)
        particles = [particle for _, particle in texts[sentence]]
        reference = " ".join(map("".join, texts[sentence]))
        rows.append((listener, "voice", sentence, reference, " ".join(map(str.__add__, heard, particles))))
    return pd.DataFrame(rows, columns=["listener", "system", "sentence", "reference", "heard"]), set(faulty)


def findings(design, seed):
    """How many words were rightly called faulty, and how many wrongly."""
    votes, faulty = dictations(*design, seed)
    called = kolisten.analyse(votes).words.query("faulty")["word"]
    # A word that always has one particle cannot be told from it.
    right = [any(word.removesuffix(particle) in faulty for particle in _PARTICLES) for word in called]
    return sum(right), len(right) - sum(right)


def main(studies=20):
    print(f"{studies} studies each, with {FAULTY_WORDS} faulty words that are misheard {MISHEARD:.0%} of the time.\n")
    print("| sentences | listeners | answers | faulty words found | false among those called faulty |")
    shares = []
    for design in DESIGNS:
        right, false = map(sum, zip(*(findings(design, seed) for seed in range(studies)), strict=True))
        shares.append(false / (right + false))
        found = right / studies / FAULTY_WORDS
        print(f"| {' | '.join(map(str, design))} | {found:.0%} | {shares[-1]:.1%} of {right + false} |", flush=True)
    sys.exit("The target is missed." if max(shares) > MOST_FALSE else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
