"""One `nlp.pipe` on several cores. The kernels release the GIL, and Docs are independent."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

from spacy.tokens import Doc

# In tokens. With fewer, the fixed cost of a call would outweigh what a thread saves. With more, the
# threads would start late and end unevenly.
_PART = 2_000


def pipe_on_threads(
    component: Any, stream: Iterable[Doc], *, batch_size: int, threads: int
) -> Iterator[Doc]:
    """Do as `TrainablePipe.pipe` does, with each batch shared among the threads.

    A part is handed over as soon as its Docs are there, so the kernels work while the tokenizer
    and any earlier components do. Nothing is read beyond the batch.
    """

    def annotate(docs: list[Doc]) -> None:
        component.set_annotations(docs, component.predict(docs))

    stream = iter(stream)
    with ThreadPoolExecutor(threads) as pool:
        while True:
            docs: list[Doc] = []
            futures: list[Future] = []
            for part in _parts(islice(stream, batch_size)):
                docs += part
                futures.append(pool.submit(annotate, part))
            if not docs:
                return
            wait(futures)
            try:
                for future in futures:
                    future.result()
            except Exception as error:
                component.get_error_handler()(component.name, component, docs, error)
            else:
                yield from docs


def _parts(docs: Iterable[Doc]) -> Iterator[list[Doc]]:
    part, size = [], 0
    for doc in docs:
        part.append(doc)
        if (size := size + len(doc)) >= _PART:
            yield part
            part, size = [], 0
    if part:
        yield part
