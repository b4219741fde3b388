"""A study: its manifest, the tables that users bring, checks and audio preparation."""
