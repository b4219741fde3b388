"""The first screen of a report in plain words: what was found, and what a reader must know before believing it."""

from typing import Any

from evaluation.analysis.comparisons import beats, remedy
from evaluation.analysis.intervals import FEWEST_CLUSTERS
from kolisten.report.figures import counted, figure, kind_of, measure_name, shown_measures, written

Document = dict[str, Any]
Row = dict[str, Any]

_MOST_NAMES = 4


def findings(document: Document) -> list[dict[str, str]]:
    """For each measure, one sentence as `text`, and the size of the best system's lead as `detail`."""
    found = []
    for measure in shown_measures(document):
        measured = [system for system in document["systems"] if system[measure] is not None]
        # Human recordings are a yardstick, not a contender.
        voices = [system for system in measured if not system["anchor"]]
        systems = sorted(voices if len(voices) > 1 else measured, key=lambda s: s[measure], reverse=measure != "cer")
        if len(systems) == 1:
            text, detail = _alone(systems[0], measure), ""
        else:
            leader, *rivals = (system["system"] for system in systems)
            pairs = _pairs_with(leader, rivals, [pair for pair in document["pairs"] if pair["measure"] == measure])
            text = _standing(leader, pairs, measure, "system" if voices == measured else "synthetic voice")
            detail = _lead(leader, pairs, measure)
        found.append({"measure": measure, "text": text, "detail": detail})
    return found


def notices(document: Document) -> list[str]:
    counts, others = document["counts"], document["input"]["other_studies"]
    found = []
    if counts["simulated"]:
        share = "All" if counts["simulated"] == counts["votes"] else f"{counts['simulated']:,} of the"
        found.append(f"{share} {counts['votes']:,} votes are simulated. These figures say nothing about real voices.")
    if not counts["votes"]:
        found.append("No votes count yet." if counts["received"] else "There are no votes yet.")
    elif min(counts["listeners"], counts["sentences"]) < FEWEST_CLUSTERS:
        few = "listeners" if counts["listeners"] < FEWEST_CLUSTERS else "sentences"
        found.append(f"There are too few {few} for intervals, which need at least {FEWEST_CLUSTERS}.")
    elif thin := [s["system"] for s in document["systems"] if min(s["listeners"], s["sentences"]) < FEWEST_CLUSTERS]:
        found.append(f"There are too few listeners or sentences for an interval on {_names(thin)}.")
    if others:
        found.append(f"Left out: {counted(sum(others.values()), 'vote')} of other studies ({_names(list(others))}).")
    if document["excluded"]:
        listeners, votes = counted(len(document["excluded"]), "listener"), counted(counts["excluded"], "vote")
        found.append(f"Excluded for failing attention checks: {listeners} ({votes}).")
    if counts["unblinded"]:
        found.append(
            f"Counted, but no longer blind: {counted(counts['unblinded'], 'vote')} cast after systems were named."
        )
    if counts["replaced_clips"]:
        found.append(
            f"Votes on different recordings are pooled for {counted(counts['replaced_clips'], 'replaced clip')}."
        )
    rest = document["listeners"]["without_flagged"]
    if rest and (changed := sum(pair["changed"] for pair in rest["pairs"])):
        found.append(f"Leaving out the flagged listeners would change {counted(changed, 'verdict')}.")
    return found


def _alone(system: Row, measure: str) -> str:
    value = figure(system, measure, kind_of(measure))
    interval = f" (95% interval {value.interval})" if value.interval else ""
    return f"{system['system']} has a {measure_name(measure)} of {value.value}{interval}."


def _pairs_with(leader: str, rivals: list[str], pairs: list[Row]) -> dict[str, Row]:
    by_names = {frozenset((pair["system_a"], pair["system_b"])): pair for pair in pairs}
    return {rival: by_names[frozenset((leader, rival))] for rival in rivals}


def _standing(leader: str, pairs: dict[str, Row], measure: str, noun: str) -> str:
    if len(pairs) == 1:
        return str(next(iter(pairs.values()))["verdict"])
    beaten = [rival for rival, pair in pairs.items() if pair["better"] == leader]
    level = [rival for rival in pairs if rival not in beaten]
    if not level:
        return f"{leader} {beats(measure)} every other {noun}."
    if not beaten:
        return f"{leader} has the best {measure_name(measure)} so far, but cannot yet be told from any other {noun}."
    outdone = _names(beaten) if len(beaten) <= _MOST_NAMES else f"{len(beaten)} of the other {len(pairs)} {noun}s"
    return f"{leader} {beats(measure)} {outdone}, but cannot yet be told from {_names(level)}."


def _lead(leader: str, pairs: dict[str, Row], measure: str) -> str:
    """Over the runner-up, so that a lead is positive whichever way the measure runs."""
    rival, pair = next(iter(pairs.items()))
    if pair["p"] is None or not pair["difference"]:
        return ""
    sign = 1 if pair["difference"] > 0 else -1
    low, high = sorted((sign * pair["low"], sign * pair["high"]))
    kind = kind_of(measure, difference=True)
    lead, lowest, highest = (written(end, kind).lstrip("+") for end in (abs(pair["difference"]), low, high))
    p = f"p {'' if pair['p'] < 0.001 else '= '}{written(pair['p'], 'p')}"
    text = f"{leader} leads {rival} by {lead}{' points' if measure == 'cer' else ''} ({lowest} to {highest}; {p})"
    if pair["better"] is None and len(pairs) > 1:  # with one rival, the headline has said it
        return f"{text}: {remedy(pair['p'], pair['needs'], pair['more_listeners'])}."
    return f"{text}."


def _names(names: list[str]) -> str:
    if len(names) > _MOST_NAMES:
        names = [*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
