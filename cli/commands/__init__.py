"""One module a command, holding a function of the same name.

Every module here is imported at each start, so heavy imports go inside the function.
"""
