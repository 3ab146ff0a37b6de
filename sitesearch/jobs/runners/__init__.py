"""The places where a job can run: a local subprocess, or a Scrapyd node."""
