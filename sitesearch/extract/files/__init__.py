"""Readers of files: PDF, office documents, books and text."""
