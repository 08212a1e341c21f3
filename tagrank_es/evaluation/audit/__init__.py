"""Finds the owners who paste or stuff tags, the tags that are likely wrong, and spellings of one tag."""
