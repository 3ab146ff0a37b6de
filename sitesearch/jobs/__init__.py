"""Deciding which jobs are due, and running them in subprocesses or on Scrapyd."""
