"""The default method: boosted trees over votes, looks, words and company, and then the context."""
