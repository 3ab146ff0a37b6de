"""Scrapy settings profiles for the checkout."""
