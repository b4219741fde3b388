"""The model behind simulated scores: an opinion is a sum of random effects, and is then rounded onto the scale."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import optimize, special

from kolisten.evaluation.stats.columns import Floats
from kolisten.evaluation.study.scales import COMPARISON, Scale
from kolisten.evaluation.study.settings import Settings
from kolisten.evaluation.trials import trial_kind_of

# Standard deviations, as shares of the scale's length. docs/reference/simulation.md sets them beside a real test's.
EFFECTS = {("listener",): 0.1, ("listener", "system"): 0.06, ("sentence",): 0.05, ("sentence", "system"): 0.07}
NOISE = 0.18
ORDER_EFFECT = 0.15  # points of the CMOS scale, in favour of the clip that is heard second
NOTICED, SLIPS = 0.85, 0.01  # how often a proofreader marks a faulty clip, and a clean one


@dataclass(frozen=True, slots=True)
class Opinions:
    scale: Scale
    compares: bool  # an opinion is then the second clip's less the first's

    @classmethod
    def of(cls, settings: Settings) -> "Opinions":
        return cls(settings.scales_asked[0], trial_kind_of(settings.test).relative)

    @property
    def unit(self) -> float:
        """What the effects on one clip are multiplied by. A choice is modelled as the sign of a CMOS score."""
        if self.compares:
            return (COMPARISON.high - COMPARISON.low) / math.sqrt(2)
        return self.scale.high - self.scale.low

    def scores(self, opinions: Floats) -> Floats:
        return np.asarray(opinions.round().clip(self.scale.low, self.scale.high))

    def mean_score(self, centre: float) -> float:
        """Over all listeners and sentences, for opinions that are centred here."""
        # What a listener or a sentence adds to both clips cancels in a comparison.
        effects = [size for columns, size in EFFECTS.items() if "system" in columns or not self.compares]
        deviation = self.unit * math.hypot(*effects, NOISE) * math.sqrt(1 + self.compares)
        steps = np.arange(self.scale.low, self.scale.high) + 0.5
        return float(self.scale.low + special.ndtr((centre - steps) / deviation).sum())

    def mean_result(self, centre: float) -> float:
        """As `mean_score`, and in a comparison over both orders."""
        order = ORDER_EFFECT * self.compares
        return (self.mean_score(centre + order) + self.mean_score(centre - order)) / 2


@cache
def centre_for(opinions: Opinions, mean: float) -> float:
    """The centre of the opinions that give this mean result."""
    reach = 10 * opinions.unit + abs(mean)
    return float(optimize.brentq(lambda centre: opinions.mean_result(centre) - mean, -reach, reach))
