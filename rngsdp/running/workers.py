"""The audit's threads. Tasks share no state, so the count never changes a report."""

import os
import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

T = TypeVar("T")

WORTH_A_THREAD = 1 << 18
"""On smaller blocks, handing over costs more than reading."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Workers:
    def __init__(self, threads: int | None, on_exit: Callable[[], None]) -> None:
        self.threads = threads or available_cores()
        self.on_exit = on_exit

    def __enter__(self) -> Self:
        # Once glibc has freed a block this large, it recycles smaller ones and stops asking the kernel for new pages.
        np.empty(30 << 20, np.uint8)
        self.blas_limit = threadpool_limits(1)  # BLAS rounds differently on each thread count
        self.pool, self.reader = ThreadPoolExecutor(self.threads), ThreadPoolExecutor(1)
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        with self.blas_limit:
            self.on_exit()
            for executor in (self.reader, self.pool):
                # Ctrl-C can strike while this thread holds a lock that another needs, so never wait after one.
                executor.shutdown(wait=error is not KeyboardInterrupt, cancel_futures=True)

    def run(self, tasks: Sequence[Callable[[], None]]) -> None:
        """The calling thread works too, from the far end: put tasks that hold the GIL last, and kernels first."""
        queue = deque(tasks)

        def work(pop: Callable[[], Callable[[], None]]) -> None:
            try:
                while task := _take(pop):
                    task()
            finally:
                queue.clear()  # after an error or Ctrl-C, the others stop as well

        helpers = [self.pool.submit(work, queue.popleft) for _ in range(min(self.threads, len(tasks)) - 1)]
        work(queue.pop)
        for helper in helpers:
            helper.result()

    def read_ahead(self, read: Callable[[], T], size: int) -> Callable[[], T]:
        """Start `read` now if that pays. Its result, or its error, comes out only when it is asked for."""
        return read if self.threads == 1 or size < WORTH_A_THREAD else self.reader.submit(read).result


def _take(pop: Callable[[], T]) -> T | None:
    try:
        return pop()
    except IndexError:
        return None
