"""Pure readers: bytes to text, links and fields."""
