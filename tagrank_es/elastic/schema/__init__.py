"""The shape of a stored document."""
