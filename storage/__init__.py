"""Where records are kept: the local database, the Hub, exports."""
