"""The languages that a study can declare, and the one factory for scorers."""

from functools import lru_cache

from evaluation.scoring.scorer import Scorer

DEFAULT_LANGUAGE = "ko"


@lru_cache(maxsize=16)
def scorer_for(readings: str = "", language: str = DEFAULT_LANGUAGE) -> Scorer:
    """`readings` are a study's own tables, as `Readings.as_stored` writes them."""
    if not readings:
        return Scorer()
    from evaluation.scoring.marks import Readings

    return Scorer(Readings.model_validate_json(readings))


def language_code_in(signature: str) -> str:
    """The language of a scorer, from its signature, which starts as in ko-spoken:1."""
    named, dash, _ = signature.partition(":")[0].rpartition("-")
    return named if dash else DEFAULT_LANGUAGE
