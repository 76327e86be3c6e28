"""Providers for Linux, on X11 and D-Bus."""
