"""From votes to a report: `loading` reads them, `build` makes the report, and `folder` writes its files."""
