"""Hands freed memory back to the system, which glibc is slow to do by itself."""

import ctypes
import gc
import sys


def release_free_memory() -> None:
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
