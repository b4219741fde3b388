"""An arena that names the chosen system and the rejected one, and does not say which was heard first."""

import numpy as np

from kolisten.evaluation.votes.importers.sheet import Sheet

_NAMINGS = (
    ("chosen", "rejected"), ("model_chosen", "model_rejected"), ("chosen_model", "rejected_model"), ("winner", "loser"),
)  # fmt: skip


def fits(sheet: Sheet) -> bool:
    has_sides = any(sheet.find(name) or name in sheet.declared.columns for name in ("system", "system_a", "model_a"))
    return not has_sides and any(all(map(sheet.find, names)) for names in _NAMINGS)


def read(sheet: Sheet) -> Sheet:
    sheet.tell("read as an arena's votes. It does not say which clip came first, so ignore the order effect.")
    columns = next(list(map(sheet.column, names)) for names in _NAMINGS if all(map(sheet.find, names)))
    chosen, rejected = map(sheet.text, columns)
    # The sides take turns, or the first would seem to win always.
    first = np.arange(len(chosen)) % 2 == 0
    sides = {"system_a": chosen.where(first, rejected), "system_b": rejected.where(first, chosen), "winner": chosen}
    return sheet.holding(sheet.table.drop(columns=columns).assign(**sides))
