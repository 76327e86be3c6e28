"""The desktop pet."""
