"""Numbered tasks as a Ray dataset. Ray places the actors, and retries the tasks of any that die."""

import logging
import os
import socket
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

from spacy_crfae.errors import InputError

# Ray Data would go on for ever with a task that always kills its actor.
MAX_ATTEMPTS = 3
_MANY_TASKS_EACH = 3
_CONNECT_SECONDS = 10
_QUIET = logging.ERROR
_DASHBOARD_STARTER = "ray._private.node.Node.start_api_server"
# Despite its name, the second keeps Ray on the loopback address on Linux too.
_LOCAL_SETTINGS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


class _Attempts:
    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()

    def count(self, task: int) -> int:
        self._counts[task] += 1
        return self._counts[task]


class _Actor:
    def __init__(self, worker: list[Any], attempts: Any) -> None:
        import ray

        self._worker, self._attempts = ray.get(worker[0]), attempts

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        import ray

        task = int(row["item"])
        if ray.get(self._attempts.count.remote(task)) > MAX_ATTEMPTS:
            problem = (
                f"Workers died {MAX_ATTEMPTS} times on task {task}, perhaps for lack of memory."
            )
            return {**row, "problem": problem}
        try:
            self._worker(task)
        except (InputError, OSError) as error:  # which Ray would print with tracebacks
            return {**row, "problem": str(error)}
        return {**row, "problem": ""}


def run_on_ray(
    worker: Callable[[int], None],
    tasks: list[int],
    address: str,
    actors: int | None,
    *,
    on_gpus: bool,
) -> Iterator[int]:
    with _connected(address, actors) as ray:
        kind = "GPU" if on_gpus else "CPU"
        if (available := int(ray.cluster_resources().get(kind, 0))) < (actors or 1):
            raise InputError(f"Each worker needs a {kind}, and this Ray cluster has {available}.")
        attempts = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(_Attempts).remote()
        size = min(actors or available, len(tasks))
        # With its next task queued, an actor never waits for the scheduler. With few tasks, the
        # first actor to start would take those of the others.
        in_flight = 2 if len(tasks) >= _MANY_TASKS_EACH * size else 1
        rows = ray.data.from_items(tasks, override_num_blocks=len(tasks)).map(
            _Actor,
            # The worker may hold a whole pipeline, so it goes through the object store.
            fn_constructor_args=[[ray.put(worker)], attempts],
            compute=ray.data.ActorPoolStrategy(size=size, max_tasks_in_flight_per_actor=in_flight),
            num_cpus=1,
            num_gpus=int(on_gpus),
        )
        # `iter_rows` would hold rows back to fill its buffers.
        for batch in rows.iter_batches(batch_size=None, prefetch_batches=0):
            for task, problem in zip(batch["item"], batch["problem"], strict=True):
                if problem:
                    raise InputError(problem)
                yield int(task)


@contextmanager
def _connected(address: str, actors: int | None) -> Iterator[Any]:
    os.environ["RAY_COLOR_PREFIX"] = "0"  # commands would show its colour codes as text
    if address == "local":
        os.environ.update(_LOCAL_SETTINGS)
    elif address != "auto":
        _check_reachable(address)
    import ray.data

    try:
        if address == "local":
            with _without_dashboard():
                ray.init("local", num_cpus=actors, include_dashboard=False, logging_level=_QUIET)
        else:
            ray.init(address, logging_level=_QUIET)
    except (ConnectionError, RuntimeError) as error:
        raise InputError(f"--ray {address} cannot be used. Ray says: {error}") from None
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(_QUIET)
    try:
        yield ray
    finally:
        ray.shutdown()


@contextmanager
def _without_dashboard() -> Iterator[None]:
    """Even with the dashboard off, its process would query cloud metadata addresses."""
    with ExitStack() as stack:
        try:
            stack.enter_context(mock.patch(_DASHBOARD_STARTER))
        except (AttributeError, ImportError):
            raise InputError(
                "--ray local cannot keep this version of Ray from starting its dashboard, which "
                "queries cloud metadata addresses. Use --workers alone, or install Ray 2.61."
            ) from None
        yield


def _check_reachable(address: str) -> None:
    """Ray itself would go on trying for many minutes."""
    host, _, port = address.rpartition(":")
    if "://" in address or not (host and port.isdecimal() and int(port) < 2**16):
        raise InputError(
            f"--ray takes 'local', 'auto', or the head node's HOST:PORT; got '{address}'. "
            "Ray Data must be started on one of the cluster's machines."
        )
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except OSError as error:
        raise InputError(f"No Ray cluster answers at {address}: {error}.") from None
