"""Deciding which jobs are due, dispatching them, and recording how they ended."""
