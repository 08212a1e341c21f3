"""Image files, their metadata and their side-cars."""
