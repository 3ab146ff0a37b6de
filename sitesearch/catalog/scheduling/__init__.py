"""The tables of scheduled work: jobs, runs and the ping queue."""
