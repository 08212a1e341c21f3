"""A Kibana dashboard for an index, and its import."""
