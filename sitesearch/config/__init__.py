"""The file, the environment and spider arguments, as validated settings."""
