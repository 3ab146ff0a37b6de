"""What is due, and running it here or on Scrapyd."""
