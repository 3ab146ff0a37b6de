"""Scrapy extensions that follow a run: its heartbeat, its end, its summary and its export."""
