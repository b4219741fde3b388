"""What an analysis is told besides its table of votes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from kolisten.evaluation.study.model import Study


@dataclass(frozen=True, slots=True)
class Options:
    study: Study | None = None  # gives the present question and audio, the declared size, margins and anchors
    study_id: str = ""  # without the study, where the votes are of several
    watched: bool = False  # the results were, or will be, looked at more than once
    one_look: bool = False  # the number of votes did not depend on the results
    keep_replaced: bool = False  # count the votes on recordings that have since been replaced
    filtered: bool = False  # the table holds only some of the votes that were cast
    margins: Mapping[str, float] = field(default_factory=dict)  # by measure; they replace the study's
    skips: pd.DataFrame | None = None  # the study's trials that were passed over
