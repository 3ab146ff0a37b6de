"""What a page's own directives do to it and to its links."""
