"""Simulated listeners, and planning the size of a study."""
