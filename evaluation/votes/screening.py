from kolisten.evaluation.trials.screening import HIGH_RATING as HIGH_RATING
from kolisten.evaluation.trials.screening import MOST_FAILED as MOST_FAILED
