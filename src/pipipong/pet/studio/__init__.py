"""The source of the built-in art. The running pet loads only the files this package generates."""
