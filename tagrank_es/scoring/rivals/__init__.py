"""The methods that the papers compare with."""

# Each name on the command line, and its module and class here.
RIVALS: dict[str, str] = {}
