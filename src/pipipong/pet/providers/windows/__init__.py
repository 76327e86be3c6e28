"""Providers for Windows, through ctypes."""
