"""Dealing trials, and following each listener through a study or a programme."""
