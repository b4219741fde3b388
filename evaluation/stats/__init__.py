"""Arrays in, estimates out: intervals, rankings and tests."""
