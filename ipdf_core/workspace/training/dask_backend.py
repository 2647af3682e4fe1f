"""Run training's tasks on Dask workers that share the workspace's file system."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ipdf_core.common.errors import InputError
from ipdf_core.common.parallel import alone, cluster, read_ahead

_CONNECT_SECONDS = 5
_WORKER_SECONDS = 60  # for the first worker to come
_RETURN_SECONDS = 20  # for another to take the place of the last
_POLL_SECONDS = 5
_TASKS_AHEAD = 4  # for each worker thread


@contextmanager
def dask_workers(address: str) -> Iterator[None]:
    """Meanwhile `on_workers` uses the scheduler at `address`. A lost worker's tasks are rerun."""
    try:
        import distributed
        from distributed.comm import CommClosedError
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. In the checkout, run: pip install ".[cluster]"'
        ) from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TimeoutError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "its address, such as tcp://127.0.0.1:8786."
        ) from error

    def result(future: distributed.Future) -> Any:
        """Dask itself would wait for ever for a worker."""
        while True:
            try:
                return future.result(_POLL_SECONDS)
            except TimeoutError:
                if future.status == "error":  # the task's own
                    raise
                await_worker(_RETURN_SECONDS, "has lost its last worker. Finished work is kept")

    def await_worker(seconds: float, complaint: str) -> None:
        try:
            client.wait_for_workers(1, timeout=seconds)
        except TimeoutError:
            raise InputError(
                f"The scheduler at {address} {complaint}. Start workers with `dask worker "
                f"{address}`, and run the same command again."
            ) from None

    def mapper(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        ahead = _TASKS_AHEAD * max(sum(client.nthreads().values()), 1)
        # Dask would search a list or tuple argument for tasks, so the item travels in a partial.
        tasks = (partial(alone, function, item) for item in items)
        futures = (client.submit(task, key=f"ipdf-{uuid.uuid4().hex}") for task in tasks)
        return map(result, read_ahead(futures, ahead))

    with client:
        await_worker(_WORKER_SECONDS, "has no workers")
        before = cluster.set(mapper)
        try:
            yield
        except (distributed.KilledWorker, distributed.CancelledError, CommClosedError) as error:
            raise InputError(
                f"The cluster at {address} lost its scheduler, or its workers keep dying. Finished "
                "work is kept: mend the cluster, and run the same command again."
            ) from error
        finally:
            cluster.reset(before)
