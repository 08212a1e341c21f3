"""The made-up collection that `tagrank sample` writes."""
