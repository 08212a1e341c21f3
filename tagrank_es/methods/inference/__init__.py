"""Which tags a photo deserves, whether or not its owner typed them."""
