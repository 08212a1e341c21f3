"""Refits the shipped model, tagrank_es/data/learned.json. docs/learned.md describes the data."""
