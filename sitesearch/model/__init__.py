"""Frozen records that every other layer shares."""
