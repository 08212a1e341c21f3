"""The default method: boosted trees over a tag's words, its votes, and the photo's looks and setting."""
