"""The URLs that wait to be fetched, and the Scrapy scheduler that hands them out."""
