"""The listener's page and the organiser's page."""
