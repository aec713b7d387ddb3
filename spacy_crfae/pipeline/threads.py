"""One `nlp.pipe` on several cores. The kernels release the GIL, and Docs are independent."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.util import minibatch

# With fewer tokens, the fixed cost of a call outweighs what a thread saves.
_SMALLEST_PART = 1_000
# With more, the threads would wait for the GIL together, and then for the kernels together.
_LARGEST_PART = 6_000


def pipe_on_threads(
    component: Any, stream: Iterable[Doc], *, batch_size: int, threads: int
) -> Iterator[Doc]:
    """Do as `TrainablePipe.pipe` does, with each batch shared among the threads."""

    def annotate(docs: list[Doc]) -> None:
        component.set_annotations(docs, component.predict(docs))

    with ThreadPoolExecutor(threads) as pool:
        for docs in minibatch(stream, batch_size):
            parts = [pool.submit(annotate, part) for part in _parts(docs, threads)]
            wait(parts)
            try:
                for part in parts:
                    part.result()
            except Exception as error:
                component.get_error_handler()(component.name, component, docs, error)
            else:
                yield from docs


def _parts(docs: list[Doc], threads: int) -> list[list[Doc]]:
    ends = np.cumsum(list(map(len, docs)))
    count = threads * math.ceil(ends[-1] / (threads * _LARGEST_PART))
    count = max(min(count, ends[-1] // _SMALLEST_PART), 1)
    cuts = ends.searchsorted(np.arange(1, count) * ends[-1] / count, side="right").tolist()
    return [docs[first:end] for first, end in pairwise([0, *cuts, len(docs)]) if first < end]
