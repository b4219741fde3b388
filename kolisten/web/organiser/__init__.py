"""The organiser's page: signing in, live results and downloads."""
