"""The SQL catalog: the truth from which the index is made."""
