"""The pet in a window. The only part of the resident process that imports Qt."""
