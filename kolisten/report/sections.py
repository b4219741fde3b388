"""The parts of report.json. docs/reference/results.md describes every key."""

from dataclasses import replace
from typing import Any

import pandas as pd

from evaluation.analysis.analyse import Analysis
from evaluation.analysis.comparisons import rank_ranges
from evaluation.analysis.confusions import confusions
from evaluation.analysis.coverage import clip_counts, coverage
from evaluation.analysis.distribution import distribution, scale_of
from evaluation.analysis.entities import entity_accuracy
from evaluation.analysis.failures import ClipAnswers, shared_and_lone, shared_errors, worst_clips
from evaluation.analysis.listeners import FLAGS
from evaluation.analysis.measures import score_measures
from evaluation.analysis.votes import is_own
from evaluation.study.model import Study
from kolisten.report.plain import plain

MOST_CONFUSIONS = 10  # of syllables, and of their parts, for each system
_REPORTED_SETTINGS = {"sitting", "max_plays", "sound_check", "attention"}


def design(analysis: Analysis, study: Study | None) -> dict[str, Any]:
    """What was asked of whom, and which votes were left out."""
    rows, selection = analysis.rows, analysis.selection
    recordings = rows[rows["clip_sha256"] != ""].groupby(["system", "sentence"])["clip_sha256"].nunique()
    counts = {
        "received": selection.received,
        "duplicates": selection.duplicates,
        "practice": selection.practice,
        "attention": selection.attention,
        "blank": selection.blank,
        "excluded": sum(exclusion.votes for exclusion in selection.excluded),
        "votes": len(rows),
        **{f"{name}s": rows[name].nunique() for name in ("listener", "system", "sentence")},
        "scores": rows["score"].count(),
        "dictations": rows["errors"].count(),
        "stored_counts": rows["errors"].count() - rows["scored"].count(),
        "repeats": (~rows["first_hearing"]).sum(),
        **{name: rows[name].sum() for name in ("simulated", "unblinded", "withheld")},
        "replaced_clips": (recordings > 1).sum(),
    }
    return {"counts": counts, "excluded": selection.excluded, "procedure": _procedure(rows, study)}


def results(analysis: Analysis) -> dict[str, Any]:
    rows, comparisons = analysis.rows, analysis.comparisons
    scales = [name for name in score_measures(rows) if rows[name].notna().any()]
    systems = analysis.measures.copy()
    for measure in [*scales, "cer"]:
        ranks = rank_ranges(comparisons[comparisons["measure"] == measure], systems.index[systems[measure].notna()])
        systems = systems.join(ranks.add_prefix(f"{measure}_rank_").astype("Int64"))
    return {
        "scales": [
            {
                "measure": name,
                **scale_of(rows, name),
                # The first of a study's separate scales also fills `score`.
                "repeated": name == "score" and any(rows[name].equals(rows[other]) for other in scales[1:]),
                **distribution(rows, name),
            }
            for name in scales
        ],
        "systems": systems.sort_values(["score", "cer"], ascending=[False, True], kind="stable"),
        "pairs": comparisons,
        "breakdowns": analysis.breakdowns,
    }


def failures(analysis: Analysis) -> dict[str, Any]:
    rows = analysis.rows
    confused = confusions(rows[~rows["withheld"]])
    return {
        "worst_clips": [_worst_clip(clip) for clip in worst_clips(rows)],
        "consensus": shared_and_lone(analysis.consensus),
        "shared_errors": shared_errors(rows, analysis.consensus),
        "confusions": confused.groupby([confused["system"], confused["part"] == "syllable"]).head(MOST_CONFUSIONS),
        "entities": entity_accuracy(rows),
    }


def listeners(analysis: Analysis) -> dict[str, Any]:
    profiles = analysis.listeners
    flagged = profiles["flags"].map(len).astype(bool)
    return {
        "alpha": analysis.agreement,
        "flags": FLAGS,
        "profiles": profiles,
        "without_flagged": _without_flagged(analysis) if flagged.any() else None,
    }


def clip_coverage(analysis: Analysis, study: Study | None, skips: pd.DataFrame | None) -> dict[str, Any]:
    clips = clip_counts(analysis.rows, study, skips)
    return {
        "skips_known": skips is not None,
        "systems": coverage(clips),
        "skipped": clips[clips["skips"] > 0].sort_values("skips", ascending=False, kind="stable"),
    }


def _procedure(rows: pd.DataFrame, study: Study | None) -> dict[str, Any]:
    own = bool(len(rows)) and is_own(rows).all()
    # The study's settings describe the votes only if it has not changed since they were cast.
    unchanged = study is not None and own and (rows["manifest_sha256"] == study.manifest_sha256).all()
    return {
        "cast_in_app": own,
        "reveal": sorted(set(rows["reveal"])) if own else [],
        "settings": study.settings.model_dump(include=_REPORTED_SETTINGS) if study and unchanged else None,
    }


def _worst_clip(clip: ClipAnswers) -> dict[str, Any]:
    answers = [
        {
            "heard": answer.heard,
            "listeners": answer.listeners,
            "cer": answer.score.cer,
            "marks": answer.score.heard_marks,
        }
        for answer in clip.answers
    ]
    return {**plain(replace(clip, answers=())), "answers": answers}


def _without_flagged(analysis: Analysis) -> dict[str, Any]:
    rest = analysis.without_flagged
    pair = ["system_a", "system_b", "measure"]
    pairs = rest.comparisons.merge(analysis.comparisons[[*pair, "better"]], on=pair, suffixes=("", "_before"))
    changed = pairs["better"].fillna("") != pairs.pop("better_before").fillna("")
    return {"systems": rest.systems, "pairs": pairs.assign(changed=changed)}
