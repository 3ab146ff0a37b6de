"""Pure decisions: no network, no disk and no clock."""
