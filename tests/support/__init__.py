"""Real servers and installations for tests to use."""
