"""Reads the tables of votes that other tools write: their layouts, cells and scales."""
