"""Self-hosted search for any website."""
