"""How often the results may have been looked at, and what the study decided on its way, in words."""

from kolisten.evaluation.analysis.measures import is_score
from kolisten.report.facts import Facts, Row
from kolisten.report.terms import measure_name
from kolisten.report.translation import N_, _, counted

_LOOKS = {
    "one_look": N_(
        "These verdicts assume one look at the results. If you watched them come in and chose when to stop, "
        "use --watched."
    ),
    "size_reached": N_("The study has reached the size that it declared, so these verdicts use the ordinary test."),
    "watched": N_("These verdicts hold however often they are looked at, and whenever the study stops."),
    "size_not_reached": N_(
        "These votes do not reach the size that the study declared, so these verdicts use a stricter bound, "
        "which holds however often they are looked at."
    ),
    "stopped_early": N_(
        "The study stopped early by its declared rule, so these verdicts use a stricter bound, "
        "which holds however often they are looked at."
    ),
    "reopened": N_(
        "The study was reopened, so these verdicts use a stricter bound, which holds however often they are looked at."
    ),
}
_DECISIONS = {
    ("retire", "worse"): N_("After {listeners}, {system} was retired as worse than {against} in {measure}."),
    ("retire", "alike"): N_("After {listeners}, {system} was retired as within the margin of {against} in {measure}."),
    ("close", "best_found"): N_("After {listeners}, the study closed, having found {against} to be the best."),
    ("close", "settled"): N_("After {listeners}, the study closed, as every comparison was settled."),
    ("close", "size_reached"): N_("After {listeners}, the study closed at its declared size."),
}
_ACTIONS = {
    "retire": N_("After {listeners}, {system} was retired, as its comparisons were settled."),
    "close": N_("After {listeners}, the study closed."),
    "reopen": N_("The organiser reopened the study."),
}


def looks_note(facts: Facts) -> str:
    return _(_LOOKS[facts.looks.reason]) if any(pair["p"] is not None for pair in facts.pairs) else ""


def decided(decision: Row) -> str:
    message = _DECISIONS.get((decision["action"], decision["reason"]), _ACTIONS[decision["action"]])
    measure = decision["measure"]
    return _(
        message,
        listeners=counted(decision["listeners"], "listener"),
        system=decision["system"],
        against=decision["against"],
        measure=measure_name(measure) if is_score(measure) or measure in ("cer", "wer") else measure,
    )
