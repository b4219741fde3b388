from collections import Counter
from random import Random

import pytest

from kolisten.evaluation.listening.sampler import History, Sampler, key_of
from tests.listening.simulated import make_clips


@pytest.mark.parametrize("seed", range(20))
def test_the_choice_is_the_best_by_brute_force(seed):
    rng = Random(seed)
    clips = rng.sample(make_clips(8, "abc"), 20)
    sampler, loads = Sampler(clips, rng), Counter()
    histories = [History() for _ in range(5)]

    def rank(clip, history):
        return clip.text in history.texts, loads[clip], history.systems[clip.system]

    for _ in range(130):
        history = rng.choice(histories)
        unheard = [clip for clip in clips if key_of(clip) not in history.clips]
        chosen = sampler.choose(history)
        if not unheard:
            assert chosen is None
            continue
        assert chosen in unheard
        assert rank(chosen, history) == min(rank(clip, history) for clip in unheard)
        history.add(chosen)
        loads[chosen] += 1
        sampler.add_load(key_of(chosen))


def test_ties_go_to_chance():
    sampler = Sampler(make_clips(5), Random(1))
    counts = Counter(sampler.choose(History()) for _ in range(5000))
    assert len(counts) == 10
    assert max(counts.values()) < 1.3 * min(counts.values())


def test_a_pending_clip_blocks_its_sentence_and_counts_for_its_system():
    first, _, _, other = clips = make_clips(2)
    assert Sampler(clips, Random(0)).choose(History(), [first]) == other
