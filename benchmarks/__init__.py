"""Benchmarks that anyone can rerun. docs/benchmarks.md has the figures."""
