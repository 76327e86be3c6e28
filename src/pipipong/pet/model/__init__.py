"""What a pet is, whichever package format it came in. No I/O."""
