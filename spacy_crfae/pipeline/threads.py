"""One `nlp.pipe` on several cores.

The calling thread does all that touches Docs, and so needs the GIL: earlier components, and the
stages before and after the network. Meanwhile the other threads score the parts that are ready,
and it joins them when it has nothing else to do.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from spacy.tokens import Doc

# In tokens. A batch's first part is small, so that the threads start early. Later ones are larger,
# because each has a fixed cost.
_SMALLEST_PART, _LARGEST_PART = 1_000, 4_000
# In seconds. Python's own 5 ms would keep a thread waiting for the GIL as long as its kernels run.
_LONGEST_TURN = 0.0003


class Stages(NamedTuple):
    prepare: Callable[[list[Doc]], Any]
    score: Callable[[Any], Any]
    finish: Callable[[list[Doc], Any], None]
    on_error: Callable[[list[Doc], Exception], Any]


def pipe_on_threads(
    stages: Stages, stream: Iterable[Doc], *, batch_size: int, threads: int
) -> Iterator[Doc]:
    """Do as `TrainablePipe.pipe` does. Like that, it reads nothing beyond the batch."""
    stream = iter(stream)
    with ThreadPoolExecutor(threads - 1) as pool:
        while True:
            with _short_turns():
                docs, error = _annotate(stages, islice(stream, batch_size), pool)
            if not docs:
                return
            if error is None:
                yield from docs
            else:
                stages.on_error(docs, error)


def _annotate(
    stages: Stages, batch: Iterable[Doc], pool: Executor
) -> tuple[list[Doc], Exception | None]:
    """The batch's Docs, and the first error of our own stages. Earlier components' are raised."""
    docs: list[Doc] = []
    errors: list[Exception] = []
    waiting: deque[tuple[list[Doc], Any, Future]] = deque()

    def finish(part: list[Doc], prepared: Any, scores: Future) -> None:
        try:
            stages.finish(part, stages.score(prepared) if scores.cancelled() else scores.result())
        except Exception as error:
            errors.append(error)

    for part in _parts(batch):
        docs += part
        try:
            prepared = stages.prepare(part)
            waiting.append((part, prepared, pool.submit(stages.score, prepared)))
        except Exception as error:
            errors.append(error)
        while waiting and waiting[0][2].done():
            finish(*waiting.popleft())
    while waiting:
        # Rather than wait, this thread scores the last part, if no other has begun it.
        takes_last = not waiting[0][2].done() and waiting[-1][2].cancel()
        finish(*(waiting.pop() if takes_last else waiting.popleft()))
    return docs, errors[0] if errors else None


def _parts(docs: Iterable[Doc]) -> Iterator[list[Doc]]:
    part, size, limit = [], 0, _SMALLEST_PART
    for doc in docs:
        part.append(doc)
        if (size := size + len(doc)) >= limit:
            yield part
            part, size, limit = [], 0, min(2 * limit, _LARGEST_PART)
    if part:
        yield part


@contextmanager
def _short_turns() -> Iterator[None]:
    """If several pipes run at once, the one that shortened the interval restores it."""
    if is_long := (before := sys.getswitchinterval()) > 2 * _LONGEST_TURN:
        sys.setswitchinterval(_LONGEST_TURN)
    try:
        yield
    finally:
        if is_long:
            sys.setswitchinterval(before)
