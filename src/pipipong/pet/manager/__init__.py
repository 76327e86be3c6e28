"""What the command line and Settings both do to the library. Each change reaches a running pet before it returns.

A function that cannot do its job raises `UserError`, and has changed nothing.
"""
