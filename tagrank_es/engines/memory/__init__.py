"""The in-memory engine: exact search over arrays, in compiled loops."""
