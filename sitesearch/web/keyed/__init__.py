"""The routes that other programs call with a secret key: documents, and the admin API."""
