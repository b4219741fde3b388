"""The tables, figures and methods text of a manuscript, for one study or several."""
