"""Runs every probe on a study."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from kolisten.evaluation.analysis.analyse import analyse_tidy
from kolisten.evaluation.analysis.options import Options
from kolisten.evaluation.asr.clips import is_on_clips, score_transcripts, scorer_of
from kolisten.evaluation.asr.probes.copies import Copies
from kolisten.evaluation.asr.probes.disagreement import Disagreement, reference_disagreement
from kolisten.evaluation.asr.probes.held_out import held_out_gaps
from kolisten.evaluation.asr.probes.silenced import SilencedNumbers, silenced_numbers
from kolisten.evaluation.asr.probes.spelling import SpellingSwitch, spelling_switch
from kolisten.evaluation.asr.transcripts.stored import Transcripts
from kolisten.evaluation.problems import InputError
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.votes.columns import source_of
from kolisten.evaluation.votes.importers.reading import tidy_votes


@dataclass(frozen=True)
class Probes:
    study: str
    language: str
    recognisers: dict[str, int]  # and how many clips each has transcribed
    clips: int
    simulated: bool
    disagreement: Disagreement
    silenced: SilencedNumbers
    spelling: SpellingSwitch
    held_out: pd.DataFrame


def run_probes(study: Study, transcripts: Transcripts, copies: Copies, tables: Sequence[pd.DataFrame] = ()) -> Probes:
    """`tables` are tidy votes on the study, on its copies, or on both. Votes that name no study are the study's."""
    for table in tables:
        if (table["system_a"] != "").any():
            raise InputError(f"{source_of(table)}: these votes compare clips. The probes need what listeners typed.")
        if len(table) and all(_votes_on(some, [table], study).empty for some in (study, copies.study)):
            raise InputError(f"{source_of(table)}: no vote here counts for a clip of {study.id} or of its copies.")
    votes, control = _votes_on(study, tables, study), _votes_on(copies.study, tables, study)
    rows, scorer = score_transcripts(study, transcripts, votes), scorer_of(study)
    return Probes(
        study=study.id,
        language=scorer.language.code,
        recognisers={name: len(stored.current) for name, stored in transcripts.items()},
        clips=len(study.clips_to_deal("test")),
        simulated=bool(votes["simulated"].any() or control["simulated"].any()),
        disagreement=reference_disagreement(rows, votes, scorer),
        silenced=silenced_numbers(copies, transcripts, control),
        spelling=spelling_switch(rows, scorer),
        held_out=held_out_gaps(rows, votes),
    )


def _votes_on(study: Study | None, tables: Sequence[pd.DataFrame], original: Study) -> pd.DataFrame:
    table = pd.concat(tables or [tidy_votes(pd.DataFrame())], ignore_index=len(tables) > 1)
    named = table["study"].replace("", original.id)
    own = table[named == (study.id if study else "")].assign(language=original.settings.language)
    rows = analyse_tidy(own, options=Options(study)).rows
    return rows[is_on_clips(study or original, rows)]
