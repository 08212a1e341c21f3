"""What a tag means, whatever photo it is on."""
