"""Sound, in a short-lived process: miniaudio and the system's audio libraries stay out of the resident ones."""
