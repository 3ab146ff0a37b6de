"""What a page tells a crawler: its links, canonical link and robots directives."""
