"""The Settings window. It is a process of its own, and only presents what `pet.manager` decides."""
