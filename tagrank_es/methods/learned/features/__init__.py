"""What the model knows of each tag on each photo. Each module declares its groups of features."""
