"""Say why a search's hits rank as they do, in the same way on either engine."""
