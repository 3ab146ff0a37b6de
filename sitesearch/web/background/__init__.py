"""The tasks that run beside the routes for as long as the service does."""
