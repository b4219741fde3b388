"""The ledgers behind a report: written with it, and checked against it by `verify`."""
