"""Spreads work that releases the interpreter lock over the cores."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

MOST_THREADS = 8
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def on_all_cores(
    make_worker: Callable[[], Callable[[_Item], _Result]], items: Sequence[_Item], threads: int | None = None
) -> list[_Result]:
    """Results in the items' order. Each thread makes its own worker. The first error stops all, and is raised.

    Unlike an executor it keeps no future for each item, and the calling thread works too.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    results: dict[int, _Result] = {}
    errors: list[BaseException] = []
    pending, lock = enumerate(items), threading.Lock()

    def work() -> None:
        try:
            worker = make_worker()
            while not errors:
                with lock:
                    taken = next(pending, None)
                if taken is None:
                    return
                results[taken[0]] = worker(taken[1])
        except BaseException as error:  # noqa: BLE001 - raised again below
            errors.append(error)

    helpers = [threading.Thread(target=work) for _ in range(min(threads or cores, MOST_THREADS, len(items)) - 1)]
    for helper in helpers:
        helper.start()
    work()
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(items))]
