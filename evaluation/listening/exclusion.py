"""Who is excluded for failing attention checks. The dealer, `participants`, exports and the analysis all ask here."""

from collections.abc import Iterable


def broken_allowance(allowances: Iterable[int]) -> int | None:
    """The allowance that a listener exceeded, or None if they are not excluded.

    `allowances` has, for each check that they failed, oldest first, the failures allowed when they answered it.
    So neither a stricter nor a more lenient rule reaches back.
    """
    return next((allowed for failures, allowed in enumerate(allowances, 1) if failures > allowed), None)
