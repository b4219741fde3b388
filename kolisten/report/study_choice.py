"""Finds the study that a table of votes belongs to."""

from collections.abc import Callable

import pandas as pd

from kolisten.environment import SHIPPED_STUDY, Environment
from kolisten.evaluation.analysis.coverage import by_clip
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.votes.importers.reading import source_of
from kolisten.evaluation.votes.selection import studies_in


def choose_study(
    environment: Environment, table: pd.DataFrame, source: str | None, study_id: str, warn: Callable[[str], None]
) -> Study | None:
    """The study at `source`. Without one: EVAL_STUDY's, a served one or the shipped one, if the votes are of it."""
    named = list(studies_in(table))
    if study_id and study_id not in named:
        raise InputError(f"{source_of(table)}: no vote is of the study {study_id}. {_naming(named)}")
    wanted = [study_id] if study_id else named
    if source:
        study = environment.open_study(source)
        if wanted and study.id not in wanted:
            raise InputError(
                f"{source} is the study {study.id}. {_naming(wanted)} Give that study, or leave --study out."
            )
        return study
    served = [place for name, place in environment.remembered_studies().items() if name in wanted]
    for candidate in dict.fromkeys(filter(None, (environment.study, *served, str(SHIPPED_STUDY)))):
        try:
            study = environment.open_study(candidate)
        except InputError as error:
            warn(f"The study at {candidate} cannot be read, so it is not used: {error.problems[0]}")
            continue
        if study.id in wanted or (not wanted and _has_every_clip(study, table)):
            return study
    return None


def _has_every_clip(study: Study, table: pd.DataFrame) -> bool:
    """For votes that name no study. Those without a text are matched by their ids alone."""
    clips = {(clip.system, clip.sentence, text) for clip in study.clips for text in (clip.text, "")}
    voted = by_clip(table, ["system", "sentence", "reference"]).drop_duplicates()
    return clips.issuperset(voted.itertuples(index=False, name=None))


def _naming(ids: list[str]) -> str:
    return f"The votes are of {', '.join(ids)}." if ids else "The votes name no study."
