"""The records, the table of votes, and which votes count."""
