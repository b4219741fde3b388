"""The ASR and predictor parts of report.json. docs/reference/asr.md describes every key."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from kolisten.evaluation.analysis.consensus import Consensus
from kolisten.evaluation.asr.results import AsrResults, Source
from kolisten.evaluation.asr.verdict import Agreement, AsrVerdict
from kolisten.evaluation.scoring.languages import language_for
from kolisten.report.facts.records import Row, Rows
from kolisten.report.plain import plain

MOST_ANSWERS = 3  # different ones, for each clip

_CLIP_COLUMNS = ["recogniser", "system", "sentence", "numeric", "held_out", "outcome"]


@dataclass(frozen=True, slots=True)
class AsrFinding:
    recogniser: str
    system: str
    verdict: str
    correction: str | None  # whether the listed variants make up for the spelling of numbers
    errors: str | None  # how many of the recogniser's errors people make too
    runaways: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class AsrDetails:
    sources: tuple[Source, ...]
    other_language: list[str]  # the recognisers that were told another language than the study's
    leads_with: str
    by_spoken_form: bool
    dictated: bool
    paired: bool
    unmatched_votes: int
    findings: Sequence[AsrFinding] = ()
    groups: Rows
    clips: Rows
    orders: Rows
    correlations: Rows
    points: Rows


@dataclass(frozen=True, slots=True)
class Overall:
    """The one answer on the study's main recogniser, or else on an error rate that its owner brought."""

    name: str
    kind: str
    agreement: Agreement
    agreement_as_written: Agreement
    order: tuple[str, ...]
    pairs: Rows
    split: Rows
    total: Row | None


@dataclass(frozen=True)
class AsrFacts:
    asr: Rows
    asr_overall: Overall | None
    asr_details: AsrDetails
    predictors: dict[str, Rows]

    @property
    def main_rates(self) -> Rows:
        """The main recogniser's rates by system. An owner's own error rate has only its `mean`."""
        if not (main := self.asr_overall):
            return []
        if main.kind == "asr":
            return [row for row in self.asr if row["recogniser"] == main.name]
        return [row for row in self.predictors["means"] if (row["name"], row["kind"]) == (main.name, main.kind)]


def asr_facts(results: AsrResults) -> AsrFacts:
    groups, language = plain(results.rates), language_for(results.language)
    whole = [row for row in groups if row["part"] == row["group"] == "all"]
    told = {source.name: source.settings.get("language") for source in results.sources if source.settings}
    return AsrFacts(
        asr=[{key: value for key, value in row.items() if key not in ("part", "group")} for row in whole],
        asr_overall=_overall(results.verdict) if results.verdict else None,
        asr_details=AsrDetails(
            sources=results.sources,
            other_language=[name for name, code in told.items() if code not in (None, language.whisper_code)],
            leads_with=language.leads_with,
            by_spoken_form=language.by_spoken_form,
            dictated=results.dictated,
            paired=results.paired,
            unmatched_votes=results.unmatched_votes,
            groups=groups,
            clips=plain(_sorted_clips(results.clips)),
            orders=plain(results.orders),
            correlations=plain(results.correlations),
            points=plain(_voted_points(results.points)),
        ),
        predictors={"means": plain(results.means), "agreement": plain(results.challenge)},
    )


def _overall(verdict: AsrVerdict) -> Overall:
    return Overall(
        name=verdict.name,
        kind=verdict.kind,
        agreement=verdict.agreement,
        agreement_as_written=verdict.agreement_as_written,
        order=verdict.order,
        pairs=plain(verdict.pairs),
        split=plain(verdict.split),
        total=plain(verdict.total._asdict()) if verdict.total else None,
    )


def _sorted_clips(clips: pd.DataFrame) -> pd.DataFrame:
    """The clips that have a consensus, the widest disagreement first."""
    if clips.empty:
        return clips
    clips = clips[clips["outcome"].notna()]
    answers = pd.Series([_commonest(agreed) for agreed in clips["consensus"]], clips.index, dtype=object)
    texts = clips[["reference", "heard"]].assign(consensus=[own[0]["heard"] for own in answers], answers=answers)
    table = clips[_CLIP_COLUMNS].assign(
        cer=clips["errors"] / clips["length"],
        consensus_cer=clips["consensus_errors"] / clips["length"],
        listeners=[agreed.hearings for agreed in clips["consensus"]],
        **texts.astype(object).where(~clips["withheld"], None),
    )
    return table.loc[(table["cer"] - table["consensus_cer"]).abs().sort_values(ascending=False, kind="stable").index]


def _commonest(agreed: Consensus) -> list[dict[str, object]]:
    """What listeners really typed. The consensus's own text is a patchwork, which may hold a word that nobody typed."""
    answers = sorted(agreed.answers, key=lambda answer: (-answer.listeners, abs(answer.score.errors - agreed.errors)))
    return [{"heard": answer.heard, "listeners": answer.listeners} for answer in answers[:MOST_ANSWERS]]


def _voted_points(points: pd.DataFrame) -> pd.DataFrame:
    voted = points.filter(regex="^(score|human_)").notna().any(axis="columns")
    return points[voted].drop(columns=["weight", "lower_is_better"], errors="ignore")
