"""What the learned method knows of each tag on each photo."""
