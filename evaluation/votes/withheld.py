"""Applies the rule of withholding to a table of votes."""

import pandas as pd

from kolisten.evaluation.study.model import Study
from kolisten.evaluation.study.withholding import Withheld
from kolisten.evaluation.votes.columns import rows_where

_SENTENCE = ["study", "sentence", "reference"]


def withheld_in(table: pd.DataFrame, study: Study | None = None) -> Withheld:
    """All that a tidy table's votes mark, and what its study marks now. Votes that name no study are of that one."""
    withheld = Withheld.of(study)
    marked = table["held_out"] | table["restricted"] | table["withheld"]
    for study_id, sentence, text in table.loc[marked, _SENTENCE].drop_duplicates().itertuples(index=False):
        withheld.note(study_id or _id(study), sentence, text, held_out=True, restricted=False)
    return withheld


def mark_withheld(table: pd.DataFrame, study: Study | None = None) -> pd.DataFrame:
    """The table with `withheld` set on every vote of a sentence that may not be published."""
    withheld = withheld_in(table, study)
    covered = rows_where(table, _SENTENCE, lambda named, *rest: withheld.covers(named or _id(study), *rest))
    return table.assign(withheld=covered)


def _id(study: Study | None) -> str:
    return study.id if study else ""
