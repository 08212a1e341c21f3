"""Builds the tables in tagrank_es/lexicon/tables."""
