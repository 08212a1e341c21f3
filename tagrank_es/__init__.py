"""Rank the tags of photos by the votes of similar photos."""
