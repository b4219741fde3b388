"""Votes a second in a programme of three parts, beside one study with a sitting of the same length.

Run it from the project's root as `python -m benchmarks.serving_programme`. It exits with 1 if the target is missed.
"""

import asyncio
import sys
from statistics import median

from benchmarks.serving import crowd, running, sit_at_kolisten

ROUNDS, LEVEL = 5, 0.85
ONE = [{"reveal": "none", "sitting": 21}]
THREE = [{"reveal": "none", "sitting": 7}] * 3


def main() -> int:
    with running(parts=ONE) as one, running(parts=THREE) as three:
        # The two take turns, so that a busy moment favours neither.
        rounds = [[asyncio.run(crowd(each, sit_at_kolisten))[0] for each in (one, three)] for _ in range(ROUNDS)]
    single, programme = map(median, zip(*rounds, strict=True))
    ratio = median(parts / whole for whole, parts in rounds)
    print(f"Votes a second: {single:.0f} in one study, and {programme:.0f} in a programme of three.")
    print(f"The median ratio of {ROUNDS} rounds is {ratio:.2f}; target: level, which allows {LEVEL} for noise.")
    return 0 if ratio >= LEVEL else 1


if __name__ == "__main__":
    sys.exit(main())
