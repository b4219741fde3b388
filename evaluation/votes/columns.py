"""The columns of the table of votes: the one definition that exports, dataset cards and the reader of tables share."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kolisten.evaluation.scoring.marks import Entity
from kolisten.evaluation.stats.columns import Mask, is_filled


class Column(NamedTuple):
    type: Any
    default: Any = None  # what an empty cell means


_TEXT, _TEXTS = Column(str, ""), Column(tuple[str, ...], ())
_INTEGER, _NUMBER = Column(int), Column(float)
_NO, _YES = Column(bool, False), Column(bool, True)

# A dictation on the usual scale is stored with these.
DICTATION_COLUMNS: dict[str, Column] = {
    "format": _INTEGER, "time": Column(datetime), "study": _TEXT, "listener": _TEXT, "vote_id": _TEXT,
    "system": _TEXT, "sentence": _TEXT, "clip_sha256": _TEXT,
    "reference": _TEXT, "variants": _TEXTS, "category": _TEXT, "tags": _TEXTS,
    "entities": Column(tuple[Entity, ...], ()),
    "heard": _TEXT, "score": _INTEGER, "score_naturalness": _INTEGER, "score_clarity": _INTEGER,
    "cer": _NUMBER, "errors": _NUMBER, "length": _INTEGER,
    "cer_raw": _NUMBER, "raw_errors": _INTEGER, "raw_length": _INTEGER, "scorer": _TEXT, "readings": _TEXT,
    "kind": _TEXT, "attention_passed": _YES, "allowed_failures": _INTEGER,
    "first_hearing": _YES, "digits_typed": _NO, "simulated": _NO, "held_out": _NO, "restricted": _NO,
    "unblinded": _NO, "anchor": _NO, "reveal": _TEXT,
    "plays": _INTEGER, "seconds": _NUMBER, "clip_seconds": _NUMBER, "sitting": _INTEGER, "position": _INTEGER,
    "manifest_sha256": _TEXT,
}  # fmt: skip

# New columns go at the end, as programs may read an export by position.
COLUMNS: dict[str, Column] = DICTATION_COLUMNS | {
    "test": _TEXT, "scale_low": _INTEGER, "scale_high": _INTEGER, "question": _TEXT, "language": _TEXT,
    "trial": _TEXT, "system_a": _TEXT, "system_b": _TEXT, "clip_a_sha256": _TEXT, "clip_b_sha256": _TEXT,
    "offered": _TEXTS, "hasty": _TEXT, "hasty_dropped": _NO, "excluded": _NO, "dodged_checks": _NO,
    "withheld": _NO, "listener_answers": _TEXT,
    "question_en": _TEXT, "labels": _TEXTS, "condition": _TEXT, "question_id": _TEXT, "page_language": _TEXT,
    "edition": _TEXT, "speaker": _TEXT, "instruction": _TEXT, "prompt_sha256": _TEXT, "comment": _TEXT,
    "words": _TEXTS, "marks": Column(tuple[int, ...], ()), "other": _NO, "fault": _INTEGER,
    "group": _TEXT, "group_size": _INTEGER, "round": _TEXT, "round_size": _INTEGER,
    "doubtful_group": Column(int, 0), "replaced": _NO, "decisions": _TEXT,
}  # fmt: skip

STORED_COUNTS = ("errors", "length", "raw_errors", "raw_length")
NEVER_PUBLISHED = ("comment", "listener_answers")
GIVES_SENTENCE_AWAY = ("reference", "variants", "entities", "heard", "words", "instruction")

# The prefixes of a tidy table's further columns: what is known about listeners, and what automatic predictors gave.
ABOUT, PREDICTOR = "about:", "predictor:"


def is_own(table: pd.DataFrame) -> Mask:
    """Which votes were cast in this app, so that their question and scale are known."""
    return is_filled(table["vote_id"]) & is_filled(table["reveal"])


def source_of(votes: pd.DataFrame) -> str:
    """What to call the table in a message."""
    return str(votes.attrs.get("source", "The votes"))


def scale_columns(table: pd.DataFrame) -> list[str]:
    """The `score_<name>` columns of a tidy table that hold a score."""
    return [name for name in table.columns.tolist() if name.startswith("score_") and table[name].notna().any()]


def rows_where(table: pd.DataFrame, names: Sequence[str], holds: Callable[..., bool]) -> Mask:
    """Applies a rule that is written for one vote to a table, once for each different set of these cells."""
    codes = table.groupby(list(names), sort=False, dropna=False).ngroup().to_numpy()
    different = table[list(names)].iloc[np.unique(codes, return_index=True)[1]]
    return np.array([holds(*cells) for cells in different.to_numpy(object)], bool)[codes]
