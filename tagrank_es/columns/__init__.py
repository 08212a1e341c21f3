"""Photos and their tags as NumPy arrays, and the compiled arithmetic on them."""
