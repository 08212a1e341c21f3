"""The shape of a stored document. Everything that writes, reads or queries one goes through here."""
