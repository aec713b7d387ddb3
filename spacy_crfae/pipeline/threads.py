"""One `nlp.pipe` on several cores.

The calling thread does all that needs the GIL, and so all that touches Docs: earlier components, and
the stages before and after the network. Meanwhile other threads score the parts that are ready.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from itertools import islice
from typing import Any, NamedTuple

from spacy.tokens import Doc

# In tokens. With fewer, the fixed cost of a call would outweigh what a thread saves. With more, the
# threads would start late and end unevenly.
_PART = 3_000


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
    with ThreadPoolExecutor(threads) as pool:
        while True:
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
    waiting: deque[tuple[list[Doc], Future]] = deque()

    def finish_one() -> None:
        part, scores = waiting.popleft()
        try:
            stages.finish(part, scores.result())
        except Exception as error:
            errors.append(error)

    for part in _parts(batch):
        docs += part
        try:
            waiting.append((part, pool.submit(stages.score, stages.prepare(part))))
        except Exception as error:
            errors.append(error)
        while waiting and waiting[0][1].done():
            finish_one()
    while waiting:
        finish_one()
    return docs, errors[0] if errors else None


def _parts(docs: Iterable[Doc]) -> Iterator[list[Doc]]:
    part, size = [], 0
    for doc in docs:
        part.append(doc)
        if (size := size + len(doc)) >= _PART:
            yield part
            part, size = [], 0
    if part:
        yield part
