"""`kolisten report` beside release a3ef5ef, on simulated dictations: processor time and peak memory.

python -m benchmarks.report [VOTES]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.helpers import ROOT, clean_environment
from tests.release import release_tree

VOTES = 200_000
VOTES_FOR_EACH_CLIP = 10
LEAST_SPEED_UP = 3
MOST_MEMORY = 0.5  # as a share of the release's

_SYSTEMS = [f"voice-{letter}" for letter in "abcdefghij"]
_OPENINGS = ["오늘은", "내일은", "이번에는", "그러면", "그리고", "하지만", "다음에는", "처음에는", "가능하면", "참고로"]
_CALLS = ["손님", "선생님", "어머님", "아버님", "고객님", "여러분", "환자분", "보호자님", "학생", "사장님"]


def write_sample(path, votes):
    """A table with the columns of the release's export, which both versions read."""
    from dataclasses import replace

    from kolisten.environment import SHIPPED_STUDY, Environment
    from kolisten.evaluation.simulation.scenario import Scenario, truths_for
    from kolisten.evaluation.simulation.typed import simulated_votes
    from kolisten.evaluation.study.model import System
    from kolisten.evaluation.votes.records import Vote
    from kolisten.storage.frames import to_frame

    shipped = Environment.read().open_study(str(SHIPPED_STUDY))
    originals = list({clip.sentence: clip for clip in shipped.clips_to_deal("test")}.values())
    starts = [f"{call}, {opening} " for call in _CALLS for opening in _OPENINGS]
    clips = []
    for number in range(votes // VOTES_FOR_EACH_CLIP // len(_SYSTEMS)):
        clip, start = originals[number % len(originals)], starts[number // len(originals)]
        texts = {"text": start + clip.text, "variants": tuple(start + variant for variant in clip.variants)}
        clips += [replace(clip, system=system, sentence=f"s{number}", **texts) for system in _SYSTEMS]
    study = replace(shipped, id="large", clips=tuple(clips), systems={name: System(name) for name in _SYSTEMS})
    scenario = Scenario(clips, truths_for(clips, difference=0.3, cer=0.03, cer_difference=0.005), clips_each=20, seed=0)
    table = to_frame(simulated_votes(study, scenario, votes // scenario.clips_each))[list(Vote.model_fields)]
    for column in ("variants", "tags"):
        table[column] = table[column].map(" | ".join)
    table["entities"] = table["entities"].map(lambda found: json.dumps(found, ensure_ascii=False) if found else "")
    table.to_csv(path, index=False)


def cost(tree, votes_file, out):
    """Processor seconds and peak megabytes of the whole command."""
    command = [sys.executable, "-P", "-m", "kolisten", "report", votes_file, "--out", out]
    with subprocess.Popen(command, env=clean_environment(PYTHONPATH=tree), stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"The report failed in {tree}.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main(votes):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child starts from its parent's peak of memory, so another process writes the sample.
        writing = f"import sys, benchmarks.report as report; report.write_sample(sys.argv[1], {votes})"
        subprocess.run([sys.executable, "-c", writing, folder / "votes.csv"], cwd=ROOT, check=True)
        old = cost(release_tree(), folder / "votes.csv", folder / "old")
        new = cost(ROOT, folder / "votes.csv", folder / "new")
        documents = [json.loads((folder / out / "report.json").read_bytes()) for out in ("old", "new")]
    if len({document["input"]["votes_sha256"] for document in documents}) > 1:
        sys.exit("The two reports are not of the same votes.")
    print(f"{votes:,} votes on {votes // VOTES_FOR_EACH_CLIP:,} clips")
    print(f"Release: {old[0]:.1f} s, {old[1]:.0f} MB\nNow: {new[0]:.1f} s, {new[1]:.0f} MB")
    print(f"{old[0] / new[0]:.1f} times as fast, in {new[1] / old[1]:.0%} of the memory.")
    sys.exit("A target is missed." if old[0] / new[0] < LEAST_SPEED_UP or new[1] / old[1] > MOST_MEMORY else 0)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else VOTES)
