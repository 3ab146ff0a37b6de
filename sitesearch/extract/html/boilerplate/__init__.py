"""Boilerplate removal: choosing the blocks of one page that are its main content."""
