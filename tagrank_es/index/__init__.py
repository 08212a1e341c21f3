"""A tagrank index, and the jobs that are done on it."""
