"""`kolisten report` beside pandas with statsmodels, and on ten times the votes: processor time and peak memory.

python -m benchmarks.report [VOTES]

Each figure is of a whole process, on made-up votes. The peer gives only the systems' means with errors clustered by
listener and sentence, and the report also writes its pages, tables and ledgers. It exits with 1 if a target is missed.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

VOTES, SYSTEMS, VOTES_FOR_EACH_CLIP, SITTING = 200_000, 10, 10, 20
MOST_GROWTH = 12  # for ten times the votes
MISHEARD = 0.2  # of the dictations
MOST_WIDTH_RATIO = 1.1  # between our intervals and the peer's, whose degrees of freedom differ
ROOT = Path(__file__).parents[1]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


def write_votes(path: str, count: str, kind: str) -> None:
    import numpy as np
    import pandas as pd

    votes, rng = int(count), np.random.default_rng(0)
    sentences = max(votes // VOTES_FOR_EACH_CLIP // SYSTEMS, SITTING)
    listener, system = np.arange(votes) // SITTING, rng.integers(SYSTEMS, size=votes)
    sentence = (rng.integers(sentences, size=votes)[listener] + np.arange(votes) % SITTING) % sentences
    levels = rng.normal(0, 0.4, votes)[listener] + rng.normal(0, 0.3, sentences)[sentence]
    score = np.clip(np.round(2.5 + 0.1 * system + levels + rng.normal(0, 0.6, votes)), 1, 5).astype(int)
    table = pd.DataFrame({"listener": listener, "system": system, "sentence": sentence, "score": score})
    if kind == "dictations":
        clips = json.loads((ROOT / "audio/manifest.json").read_bytes())["clips"]
        texts = sorted({clip["text"] for clip in clips})
        table["reference"] = [f"{number}번 손님, {texts[number % len(texts)]}" for number in sentence]
        slips = zip(table["reference"], rng.random(votes) < MISHEARD, rng.integers(5, 15, size=votes), strict=True)
        table["heard"] = [text[:place] + "아" + text[place + 1 :] if slip else text for text, slip, place in slips]
    table.assign(system="voice-" + table["system"].astype(str)).to_csv(path, index=False)


def peer(path: str, out: str) -> None:
    import pandas as pd
    import statsmodels.api as sm

    table = pd.read_csv(path)
    systems, clusters = pd.get_dummies(table["system"], dtype=float), table[["listener", "sentence"]].to_numpy()
    fit = sm.OLS(table["score"], systems).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    Path(out).write_text((fit.conf_int()[1] - fit.conf_int()[0]).to_json())


def cost(module: str, *arguments: object) -> Cost:
    """A child starts from its parent's peak of memory, so this process imports nothing large."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(process.communicate()[1].decode())
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def report_cost(folder: Path, votes: int, kind: str) -> Cost:
    cost(__spec__.name, "write_votes", folder / "votes.csv", votes, kind)
    return cost("kolisten", "report", folder / "votes.csv", "--scale", "1-5", "--out", folder / "report")


def beside_peer(folder: Path, ours: Cost) -> bool:
    theirs = cost(__spec__.name, "peer", folder / "votes.csv", folder / "peer.json")
    widths = json.loads((folder / "peer.json").read_bytes())
    systems = json.loads((folder / "report/report.json").read_bytes())["systems"]
    ratios = [(row["score_high"] - row["score_low"]) / widths[row["system"]] for row in systems]
    print(
        f"  pandas with statsmodels: {theirs}. The report takes {ours.seconds / theirs.seconds:.1f} times its time and "
        f"{ours.megabytes / theirs.megabytes:.1f} times its memory, and its intervals are "
        f"{min(ratios):.2f} to {max(ratios):.2f} times as wide."
    )
    return min(ratios) > 1 / MOST_WIDTH_RATIO and max(ratios) < MOST_WIDTH_RATIO


def main(votes: int) -> None:
    met = True
    for kind in ("ratings", "dictations"):
        with tempfile.TemporaryDirectory() as name:
            small, large = (report_cost(Path(name), count, kind) for count in (votes // 10, votes))
            time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
            print(f"{votes // 10:,} {kind}: {small}. {votes:,}: {large}, which is {time:.1f} and {memory:.1f} times.")
            met &= max(time, memory) <= MOST_GROWTH and (kind != "ratings" or beside_peer(Path(name), large))
    sys.exit(0 if met else "A target is missed.")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write_votes", *arguments]:
            write_votes(*arguments)
        case ["peer", *arguments]:
            peer(*arguments)
        case arguments:
            main(int(arguments[0]) if arguments else VOTES)
