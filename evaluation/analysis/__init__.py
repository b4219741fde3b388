"""From a table of votes to intervals, comparisons, screening and decisions."""
