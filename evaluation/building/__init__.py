"""Building, configuring and checking a study."""
