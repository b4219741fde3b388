"""The first screen of a report in plain words: what was found, and what a reader must know before believing it."""

from typing import Any

from evaluation.analysis.comparisons import beats
from evaluation.analysis.intervals import FEWEST_CLUSTERS
from kolisten.report.figures import counted, figure, kind_of, measure_name, shown_measures

Document = dict[str, Any]

_MOST_NAMES = 4


def findings(document: Document) -> list[dict[str, str]]:
    """One sentence for each measure."""
    return [{"measure": measure, "text": _finding(document, measure)} for measure in shown_measures(document)]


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
        found.append(f"Excluded for failing attention checks: {counted(len(document['excluded']), 'listener')}.")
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


def _finding(document: Document, measure: str) -> str:
    measured = [system for system in document["systems"] if system[measure] is not None]
    # Human recordings are a yardstick, not a contender.
    voices = [system for system in measured if not system["anchor"]]
    systems = sorted(voices if len(voices) > 1 else measured, key=lambda s: s[measure], reverse=measure != "cer")
    leader = systems[0]["system"]
    if len(systems) == 1:
        value = figure(systems[0], measure, kind_of(measure))
        interval = f" (95% interval {value.interval})" if value.interval else ""
        return f"{leader} has a {measure_name(measure)} of {value.value}{interval}."

    pairs = {
        pair["system_b" if pair["system_a"] == leader else "system_a"]: pair
        for pair in document["pairs"]
        if pair["measure"] == measure and leader in (pair["system_a"], pair["system_b"])
    }
    rivals = [system["system"] for system in systems[1:]]
    if len(rivals) == 1:
        return str(pairs[rivals[0]]["verdict"])
    level = [rival for rival in rivals if pairs[rival]["better"] != leader]
    if not level:
        return f"{leader} {beats(measure)} every other {'synthetic voice' if voices != measured else 'system'}."
    beaten = [rival for rival in rivals if rival not in level]
    if not beaten:
        return f"{leader} has the best {measure_name(measure)} so far, but cannot yet be told from any other system."
    outdone = _names(beaten) if len(beaten) <= _MOST_NAMES else f"{len(beaten)} of the other {len(rivals)} systems"
    return f"{leader} {beats(measure)} {outdone}, but cannot yet be told from {_names(level)}."


def _names(names: list[str]) -> str:
    if len(names) > _MOST_NAMES:
        names = [*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
