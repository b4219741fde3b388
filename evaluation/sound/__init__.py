"""Decoding, measuring, preparing and degrading audio."""
