"""Ledgers in the Open Ko-S2S leaderboard's layout: writing ours, and recomputing anyone's."""
