"""What photos show, from their pixels. Importing this package loads no model and no heavy library."""

DEFAULT_MODEL = "google/siglip-base-patch16-224"
