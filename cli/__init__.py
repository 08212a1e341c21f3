"""The command line: it parses options and prints."""

import os

# Each core takes a batch of its own, so threads within a matrix product would only get in each other's way.
# NumPy reads this when it is first imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
