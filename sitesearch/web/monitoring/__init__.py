"""The health check and the Prometheus metrics."""
