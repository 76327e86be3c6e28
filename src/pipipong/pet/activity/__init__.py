"""Many sources, one state: agents, quota, the rest timer and the state file. No I/O; time is in seconds."""
