"""What photos show, from their pixels. Importing this package loads no model and no heavy library."""

DEFAULT_MODEL = "google/siglip-base-patch16-224"
# The `vector_model` of the colour and texture descriptor. Change it with the descriptor's arithmetic.
DESCRIPTOR = "tagrank-colour-texture-1"
