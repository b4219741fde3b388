"""Applies the rule of withholding to a table of votes."""

import numpy as np
import pandas as pd

from kolisten.evaluation.stats.distinct import distinct_rows
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.study.withholding import Withheld

_SENTENCE = ["study", "sentence", "reference"]


def withheld_in(table: pd.DataFrame, study: Study | None = None) -> Withheld:
    """All that a tidy table's votes mark, and what its study marks now. Votes that name no study are of that one."""
    withheld = Withheld.of(study)
    marked = table["held_out"].to_numpy() | table["restricted"].to_numpy() | table["withheld"].to_numpy()
    for study_id, sentence, text in distinct_rows(table, _SENTENCE, marked)[1] if marked.any() else ():
        withheld.note(study_id or _id(study), sentence, text, held_out=True, restricted=False)
    return withheld


def mark_withheld(table: pd.DataFrame, study: Study | None = None) -> pd.DataFrame:
    """The table with `withheld` set on every vote of a sentence that may not be published."""
    withheld = withheld_in(table, study)
    codes, distinct = distinct_rows(table, _SENTENCE)
    covered = np.array([withheld.covers(named or _id(study), *rest) for named, *rest in distinct], bool)
    return table.assign(withheld=covered[codes])


def _id(study: Study | None) -> str:
    return study.id if study else ""
