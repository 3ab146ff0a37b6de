"""A package, so that the service that its modules share ends with its last test."""
