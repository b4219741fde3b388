"""From the votes that count to `Results`. `analyse.analyse_tidy` is the way in."""
