from collections import Counter
from random import Random

import pytest

from kolisten.evaluation.listening.sampler import History, Sampler
from kolisten.evaluation.trials.items import Item
from tests.listening.simulated import make_clips


def make_items(*how):
    return [Item(clip.system, clip.sha256, (clip,)) for clip in make_clips(*how)]


@pytest.mark.parametrize("seed", range(20))
def test_the_choice_is_the_best_by_brute_force(seed):
    rng = Random(seed)
    clips = rng.sample(make_items(8, "abc"), 20)
    sampler, loads = Sampler(clips, rng), Counter()
    histories = [History() for _ in range(5)]

    def rank(clip, history):
        new_sentence = all(other.sentence != clip.sentence for other in loads)
        return clip.text in history.texts, loads[clip], new_sentence, history.systems[clip.system]

    for _ in range(130):
        history = rng.choice(histories)
        unheard = [clip for clip in clips if clip.key not in history.items]
        chosen = sampler.choose(history)
        if not unheard:
            assert chosen is None
            continue
        assert chosen in unheard
        assert rank(chosen, history) == min(rank(clip, history) for clip in unheard)
        history.add(chosen)
        loads[chosen] += 1
        sampler.add_load(chosen.key)


def test_ties_go_to_chance():
    sampler = Sampler(make_items(5), Random(1))
    counts = Counter(sampler.choose(History()) for _ in range(5000))
    assert len(counts) == 10
    assert max(counts.values()) < 1.3 * min(counts.values())


def test_a_pending_clip_blocks_its_sentence_and_counts_for_its_system():
    first, _, _, other = clips = make_items(2)
    assert Sampler(clips, Random(0)).choose(History(), [first]) == other
