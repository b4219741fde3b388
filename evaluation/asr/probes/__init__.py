"""Tests of whether a recogniser writes what it hears or what it expects."""
