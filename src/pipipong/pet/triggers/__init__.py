"""What a package may notice, and which notices make its triggers run. No I/O."""
