"""Runs a batch on local cores. Each worker is a pool of its own, so one that dies loses only its own row."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from multiprocessing.connection import Connection
from multiprocessing.synchronize import Event

from rngsdp.compiling import on_compile
from rngsdp.running.jobs import Finished, Job, run_job

GRACE = 5.0
"""Seconds that an abandoned worker gets to stop its producer."""

_busy = threading.Lock()


def run_in_processes(jobs: list[Job], cores: int, compiling: Callable[[], None]) -> Iterator[tuple[int, Finished]]:
    """Yields the index and row of each job as it ends. Calls `compiling` once a worker has begun to compile."""
    context = multiprocessing.get_context("spawn")  # Forking a process that has threads can deadlock.
    compiled = context.Event()
    lifeline, held = context.Pipe(duplex=False)

    def new_worker() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, context, _start_worker, (lifeline, compiled))

    workers = min(cores, len(jobs))
    free = [new_worker() for _ in range(workers)]
    waiting = deque(enumerate(jobs))
    running: dict[Future[Finished], tuple[int, ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            while free and waiting:
                threads = cores // min(workers, len(waiting))  # The last rows take over the cores that fall idle.
                (index, job), worker = waiting.popleft(), free.pop()
                with _sigint_held_back():
                    running[worker.submit(_work, job.on_threads(threads))] = index, worker
            done, _ = wait(running, timeout=0.1, return_when=FIRST_COMPLETED)
            if compiled.is_set():
                compiling()
            for future in done:
                index, worker = running.pop(future)
                died = isinstance(future.exception(), BrokenExecutor)
                free.append(new_worker() if died else worker)
                yield index, jobs[index].lost("the worker process died") if died else future.result()
    finally:
        held.close()
        for worker in (*free, *(worker for _, worker in running.values())):
            worker.shutdown()


@contextmanager
def _sigint_held_back() -> Iterator[None]:
    """Block SIGINT. A process started in the block inherits that, so Ctrl-C cannot kill it while it loads."""
    _mask_sigint(blocked=True)
    try:
        yield
    finally:
        _mask_sigint(blocked=False)


def _mask_sigint(blocked: bool) -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK if blocked else signal.SIG_UNBLOCK, [signal.SIGINT])


def _start_worker(lifeline: Connection, compiled: Event) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the parent's to handle.
    _mask_sigint(blocked=False)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout = sys.stderr  # A generator that prints must not spoil a report on standard output.
    threading.Thread(target=_follow_parent, args=(lifeline,), daemon=True).start()
    on_compile(compiled.set)


def _work(job: Job) -> Finished:
    with _busy:
        return run_job(job)


def _follow_parent(lifeline: Connection) -> None:
    """End this worker when the parent closes its end of the pipe `lifeline`, or dies."""
    try:
        lifeline.poll(None)
    finally:
        if _busy.locked():
            os.kill(os.getpid(), signal.SIGTERM)
            _busy.acquire(timeout=GRACE)
        os._exit(0)
