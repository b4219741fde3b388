"""English by what it says: written forms are expanded into the ways in which they can be said."""
