"""The index definition, one JSON file a format version."""
