"""What the catalog knows of each URL: its verdict, content, backlinks and pending changes."""
