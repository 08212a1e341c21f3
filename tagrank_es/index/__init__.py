"""A tagrank index, and the jobs that are done on it. `index.Index` is the way in."""

DEFAULT_NAME = "photos"
