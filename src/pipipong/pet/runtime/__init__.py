"""Decides what plays. No I/O: requests and time go in, cues come out."""
