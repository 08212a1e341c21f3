"""The shipped tables. scripts/lexicon builds them, and licenses.txt names their sources."""
