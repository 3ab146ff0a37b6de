"""The admin API: what the console does, for programs. Each route calls a use case."""
