"""Readers of PDF, Office and plain text files."""
