"""Compares what was heard with what was said. `languages.scorer_for` is the way in."""
