"""`.pppet` packages: PPAS 0.9.5."""
