"""What photos are compared by. One file a modality; `recipe` puts them together."""
