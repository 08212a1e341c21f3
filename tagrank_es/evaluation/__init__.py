"""How good a ranking is: by labels, or by planting and hiding tags."""
