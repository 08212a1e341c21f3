"""Compares tagrank's search with BM25 and with a team's own query, on judged queries."""
