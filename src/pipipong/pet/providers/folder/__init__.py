"""The folder watch: a source of raw changes for each platform, and one way to settle them."""
