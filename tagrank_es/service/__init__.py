"""The HTTP API and the inspector page. Most modules need the `serve` extra."""
