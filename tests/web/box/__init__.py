"""A package, so that its modules can share one service and one browser of each kind."""
