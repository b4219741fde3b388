"""Making, importing and keeping what recognisers wrote for a study's clips."""
