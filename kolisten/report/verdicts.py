"""One comparison in words. A gap that is not settled is never called a lead, and never called small."""

from kolisten.evaluation.analysis.measures import is_score
from kolisten.report.facts import DesignFacts, Row
from kolisten.report.figures import kind_of, number, p_value, written
from kolisten.report.terms import quality_of
from kolisten.report.translation import N_, _, counted

# For each thing that is measured: the claim of a settled comparison, and the question of an open one.
_WORDS = {
    "errors": (
        N_("{a} is easier to understand than {b}"),
        N_("Cannot tell yet whether {a} or {b} is easier to understand: {outlook}."),
    ),
    "rating": (
        N_("{a} is rated higher than {b}"),
        N_("Cannot tell yet whether {a} or {b} is rated higher: {outlook}."),
    ),
    "quality": (
        N_("{a} is rated higher for {quality} than {b}"),
        N_("Cannot tell yet whether {a} or {b} is rated higher for {quality}: {outlook}."),
    ),
    "preference": (N_("{a} is preferred to {b}"), N_("Cannot tell yet whether {a} or {b} is preferred: {outlook}.")),
}


def beats(better: str, worse: str, measure: str, design: DesignFacts) -> str:
    """A clause. `worse` may name several systems."""
    return _(_words(measure, design)[0], a=better, b=worse, quality=quality_of(measure))


def verdict(pair: Row, design: DesignFacts) -> str:
    a, b, measure = pair["system_a"], pair["system_b"], pair["measure"]
    if pair["better"] is not None:
        claim = beats(pair["better"], b if pair["better"] == a else a, measure, design)
        if pair["alike"]:
            return _("{claim}, but by less than the margin of {margin}.", claim=claim, margin=margin(measure, design))
        return f"{claim}."
    if pair["state"] == "alike":
        return _(
            "{a} and {b} are alike: they differ by less than the margin of {margin}.",
            a=a,
            b=b,
            margin=margin(measure, design),
        )
    return _(_words(measure, design)[1], a=a, b=b, quality=quality_of(measure), outlook=outlook(pair, design))


def outlook(pair: Row, design: DesignFacts) -> str:
    """What an open comparison is waiting for, as a clause."""
    by_sentences = pair["needs"] == "sentences"
    if pair["state"] == "apart":
        if design.compares:
            return _("no chain of compared pairs connects them")
        return _("no sitting had both")
    if pair["state"] == "too_few":
        if by_sentences:
            return _("there are too few sentences for an interval")
        return _("there are too few listeners for an interval")
    if by_sentences:
        return _("more sentences are needed, as more listeners alone would not settle it")
    if pair["more_listeners"]:
        return _("about {listeners} should settle it", listeners=counted(pair["more_listeners"], "more listener"))
    return _("more listeners are needed, and the votes so far cannot say how many")


def gap(pair: Row, first: str, *, as_lead: bool) -> str:
    """The difference with its interval and p. A lead is positive; any other difference is `first` minus the other."""
    sign = (1 if pair["difference"] > 0 else -1) if as_lead else (1 if first == pair["system_a"] else -1)
    kind = kind_of(pair["measure"], difference=True)
    ends = (sign * pair["difference"], *sorted((sign * pair["low"], sign * pair["high"])))
    size, low, high = (written(end, kind).lstrip("+") for end in ends)
    size = _("{size} points", size=size) if kind == "points" else size
    return f"{size} ({_('{low} to {high}', low=low, high=high)}; {p_value(pair['p'])})"


def margin(measure: str, design: DesignFacts) -> str:
    size = design.margins[measure]
    return number(size) if is_score(measure) else _("{size} points", size=number(100 * size))


def _words(measure: str, design: DesignFacts) -> tuple[str, str]:
    if not is_score(measure):
        return _WORDS["errors"]
    return _WORDS["preference" if design.compares else "rating" if measure == "score" else "quality"]
