"""The corpus protocol over an Elasticsearch index."""
