"""The sentences of a report, made from its facts in the current language."""
