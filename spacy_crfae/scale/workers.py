"""Running numbered tasks in this process, in a pool of processes, or on Ray."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass

from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import use_gpu
from spacy_crfae.libraries import require

# A worker gets a task's number. It is pickled to each process, and keeps there whatever it loads.
# A task may be run again after a crash, so it must write its results atomically.
Worker = Callable[[int], None]

_worker: Worker


@dataclass(frozen=True, kw_only=True)
class Placement:
    """A placement says where tasks run. It comes from --workers, --ray and --gpu-id."""

    workers: int | None = None
    ray: str | None = None
    gpu_id: int = -1

    @property
    def is_here(self) -> bool:
        return self.ray is None and (self.workers or 1) == 1

    @property
    def is_on_a_cluster(self) -> bool:
        return self.ray not in (None, "local")

    @property
    def worker_gpu_id(self) -> int:
        """Ray shows each actor one GPU, as number 0."""
        return min(self.gpu_id, 0) if self.ray else self.gpu_id

    def check(self) -> None:
        """Refuse, before any work, a placement that cannot be had."""
        if self.ray is None:
            use_gpu(self.gpu_id)
        else:  # whose GPUs may be on other machines
            require("ray", to="use --ray")


def run_tasks(worker: Worker, tasks: list[int], placement: Placement) -> Iterator[int]:
    """Yield each task as it is finished."""
    if placement.is_here or not tasks:
        for task in tasks:
            worker(task)
            yield task
    elif placement.ray is not None:
        from spacy_crfae.scale.ray_data import run_on_ray

        on_gpus = placement.gpu_id >= 0
        yield from run_on_ray(worker, tasks, placement.ray, placement.workers, on_gpus=on_gpus)
    else:
        yield from _run_on_processes(worker, tasks, min(placement.workers or 1, len(tasks)))


def _run_on_processes(worker: Worker, tasks: list[int], processes: int) -> Iterator[int]:
    # Neither CUDA nor torch's threads survive a fork.
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start, (worker,))
    try:
        for future in as_completed(pool.submit(_do, task) for task in tasks):
            yield future.result()
    except BrokenProcessPool:
        raise InputError(
            "A worker process died, perhaps for lack of memory. Run the command again to resume."
        ) from None
    finally:
        # Waiting for them would make Ctrl-C, or an error, take as long as a task.
        for process in set(multiprocessing.active_children()) - others:
            process.terminate()
        pool.shutdown(cancel_futures=True)


def _start(worker: Worker) -> None:
    global _worker
    _worker = worker
    if torch := sys.modules.get("torch"):  # Thinc has imported it, if it is installed
        torch.set_num_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(task: int) -> int:
    _worker(task)
    return task
