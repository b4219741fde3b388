"""From a table of votes to figures: intervals, listeners, human against ASR, probes, audit."""
