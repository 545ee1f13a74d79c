"""Run independent tasks on several cores, or on any joblib backend, with the same results."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

Result = TypeVar("Result")

WORTH_STARTING_WORKERS = 4.0  # seconds of work; a worker takes a second or two to start
WORTH_WAKING_WORKERS = 1.0  # if they are still running after an earlier job
WORKERS_LINGER = 300.0  # seconds for which joblib keeps idle workers
BATCHES_PER_WORKER = 12

_inside_task = ContextVar("inside_task", default=False)
_workers_last_used = -math.inf


def run_tasks(
    task: Callable[[Any], Result], items: Sequence[Any], n_jobs: int | None, description: str
) -> list[Result]:
    """Return `[task(item) for item in items]`, computed with one thread for each task.

    With `n_jobs=None`, quick work stays in this process and slow work goes to every core. Inside
    `joblib.parallel_config`, that backend and its number of workers are used. A progress bar
    appears after three seconds, unless the environment sets TQDM_DISABLE, as the book's build does.
    """
    global _workers_last_used
    if _inside_task.get():  # the outer loop already has the cores and the progress bar
        return [task(item) for item in items]
    backend, configured_jobs = get_active_backend()
    if n_jobs is None and (configured_jobs is not None or backend.default_n_jobs != 1):
        n_jobs = configured_jobs or backend.default_n_jobs
    workers = effective_n_jobs(-1 if n_jobs is None else n_jobs)

    results: list[Result] = []
    with tqdm(total=len(items), desc=description, delay=3, leave=False) as bar:
        with _one_thread():
            started = time.perf_counter()
            running = started - _workers_last_used < WORKERS_LINGER
            worthwhile = WORTH_WAKING_WORKERS if running else WORTH_STARTING_WORKERS
            while len(results) < len(items) and (n_jobs is None or workers == 1):
                results.append(task(items[len(results)]))
                bar.update()
                elapsed, left = time.perf_counter() - started, len(items) - len(results)
                slow = elapsed > worthwhile / 8 and elapsed / len(results) * left > worthwhile
                if slow and workers > 1 and left > 1:
                    break
        rest = items[len(results) :]
        if len(rest):
            size = math.ceil(len(rest) / (workers * BATCHES_PER_WORKER))
            batches = (rest[start : start + size] for start in range(0, len(rest), size))
            pool = Parallel(n_jobs=workers, return_as="generator", batch_size=1)
            for done in pool(delayed(_run_batch)(task, batch) for batch in batches):
                results += done
                bar.update(len(done))
            _workers_last_used = time.perf_counter()
    return results


def _run_batch(task: Callable[[Any], Result], batch: Sequence[Any]) -> list[Result]:
    with _one_thread():
        return [task(item) for item in batch]


@contextmanager
def _one_thread() -> Iterator[None]:
    """Stop numerical libraries from starting threads, which would also change the rounding."""
    token = _inside_task.set(True)
    try:
        with _thread_pools(len(sys.modules)).limit(limits=1):
            yield
    finally:
        _inside_task.reset(token)


@lru_cache(maxsize=1)
def _thread_pools(modules_imported: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so look again only after a new import."""
    return ThreadpoolController()
