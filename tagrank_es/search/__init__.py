"""Search, defined once for both engines: what is stored of a ranking, and how a query finds it."""
