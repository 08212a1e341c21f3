"""Measures rankings and search, audits a collection's tags, and chooses tags for people to review."""
