"""Fits the learned method to labels. Ranking never imports this."""
