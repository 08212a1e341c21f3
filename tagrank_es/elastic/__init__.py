"""Talking to Elasticsearch: connections, errors, searches, paging and bulk writes. It knows no photos."""
