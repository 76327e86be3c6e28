"""The resident process, which joins activity, the renderer and a surface; and the way to talk to it."""
