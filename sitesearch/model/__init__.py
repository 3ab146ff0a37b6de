"""The records, errors and URL functions that every other layer shares."""
