"""HTML parsing: from bytes to a DOM tree, and from the tree to blocks of text."""
