"""Whose votes are left out because of attention checks.

The dealer, `participants`, exports and the analysis all ask here.
"""

from collections.abc import Iterable


def broken_allowance(allowances: Iterable[int]) -> int | None:
    """The allowance that a listener exceeded, or None if they are not excluded.

    `allowances` has, for each check that they failed, oldest first, the failures allowed when they answered it.
    So neither a stricter nor a more lenient rule reaches back.
    """
    return next((allowed for failures, allowed in enumerate(allowances, 1) if failures > allowed), None)


def dodged_checks(*, answered: int, skipped: int) -> bool:
    """Whether a listener was dealt attention checks and answered none, so that nothing shows that they listened.

    Their votes are left out and their sitting is not complete, until they answer one.
    """
    return skipped > 0 and answered == 0
