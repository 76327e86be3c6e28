"""What the commands do that the running pet does not: validate, simulate, preview, convert and examine."""
