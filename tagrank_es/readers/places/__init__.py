"""Files of places of interest."""
