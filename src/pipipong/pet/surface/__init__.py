"""Where the pet is seen: a window, a terminal, or lines of text."""
