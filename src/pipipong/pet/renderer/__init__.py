"""The sandboxed child process that decodes and schedules, and the host's bridge to it."""
