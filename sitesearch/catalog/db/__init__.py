"""The database itself: connections, locks, the schema, migrations and backups."""
