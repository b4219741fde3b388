"""How written Korean is read aloud: numbers, counters, units, Latin letters and sound rules."""
