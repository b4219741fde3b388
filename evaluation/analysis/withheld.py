"""Applies the rule of withholding to a table of votes."""

import pandas as pd

from evaluation.analysis.distinct import distinct_rows
from evaluation.study.model import Study
from evaluation.study.withholding import Withheld

_SENTENCE = ["study", "sentence", "reference"]


def withheld_in(table: pd.DataFrame, study: Study | None = None) -> Withheld:
    """All that a tidy table's votes mark, and what its study marks now. Votes that name no study are of that one."""
    withheld = Withheld.of(study)
    marked = table.loc[table["held_out"] | table["restricted"] | table["withheld"], _SENTENCE].drop_duplicates()
    for study_id, sentence, text in marked.itertuples(index=False):
        withheld.note(study_id or _id(study), sentence, text, held_out=True, restricted=False)
    return withheld


def mark_withheld(table: pd.DataFrame, study: Study | None = None) -> pd.DataFrame:
    """The table with `withheld` set on every vote of a sentence that may not be published."""
    withheld = withheld_in(table, study)
    codes, distinct = distinct_rows(table[_SENTENCE])
    covered = pd.Series([withheld.covers(named or _id(study), *rest) for named, *rest in distinct], dtype=bool)
    return table.assign(withheld=covered.to_numpy()[codes])


def _id(study: Study | None) -> str:
    return study.id if study else ""
