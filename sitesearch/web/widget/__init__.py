"""The search box: its script, its embed code, and a page that holds it."""
