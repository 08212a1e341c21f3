"""What an index keeps beside its photos: its definition and its statistics."""
