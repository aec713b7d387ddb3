"""The student's word vectors: spaCy's where it has any, or else the encoder's."""

from collections import Counter

import numpy as np
from spacy.util import minibatch
from tqdm import tqdm

from pipelines.recipe.fetching import fetched
from pipelines.recipe.language import ReadyPipeline
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import blank_pipeline
from spacy_crfae.features.reduction import Reduction
from spacy_crfae.transformer.states import StateEncoder
from spacy_crfae.vectors.shrinking import shrink_table
from spacy_crfae.vectors.sources import join_tables, load_vectors
from spacy_crfae.vectors.spacy_pipelines import pipeline_with_vectors
from spacy_crfae.vectors.table import VectorTable

AUTO, FROM_THE_ENCODER = "auto", "encoder"
_SPACY_PIPELINES = "3.8.0"
_JOINED_WIDTH = 300
_MOST_WORDS, _WORDS_AT_ONCE, _WORDS_TO_FIT_ON = 100_000, 2_000, 30_000
# Words that the text has once get no vector, so that the student learns what to do with new ones.
_LEAST_COUNT = 2


def vector_sources(choice: str, ready: ReadyPipeline) -> list[str]:
    """The pipelines or files that `choice` stands for, which are none for the encoder's vectors."""
    if choice != AUTO:
        return [] if choice == FROM_THE_ENCODER else list(map(fetched, choice.split()))
    large = pipeline_with_vectors(ready.lang)
    sources = ready.vectors or [f"downloads/{large}-{_SPACY_PIPELINES}"] * bool(large)
    try:
        return list(map(fetched, sources))
    except InputError as error:
        remedy = f"Or set --vars.vectors to other vectors, or to '{FROM_THE_ENCODER}'."
        raise InputError(f"{error} {remedy}") from None


def make_table(
    sources: list[str], ready: ReadyPipeline, passages: list[str], encoder: str
) -> VectorTable:
    if sources:
        tables = [load_vectors(one, reorder=number == 0) for number, one in enumerate(sources)]
        table = join_tables(tables, width=min(sum(one.width for one in tables), _JOINED_WIDTH))
    else:
        table = _from_the_encoder(StateEncoder(encoder, None), ready, passages)
    return shrink_table(table, width=ready.vector_width, megabytes=ready.vectors_mb)


def _from_the_encoder(
    encoder: StateEncoder, ready: ReadyPipeline, passages: list[str]
) -> VectorTable:
    """Each word is encoded alone. The text's come first, then the encoder's own in its letters."""
    docs = blank_pipeline(ready.lang).pipe(tqdm(passages, desc="Counting words", unit=" passages"))
    counts = Counter(token.text for doc in docs for token in doc if not token.is_space)
    common = [word for word, count in counts.most_common() if count >= _LEAST_COUNT]
    letters = set("".join(common))
    known = (word for word in encoder.words() if letters.issuperset(word))
    words = list(dict.fromkeys([*common, *known]))[:_MOST_WORDS]
    if not words:
        raise InputError("This is too little text to make word vectors for.")
    batches = minibatch(tqdm(words, desc="Making vectors", unit=" words"), _WORDS_AT_ONCE)
    states = np.concatenate([encoder([[word] for word in batch]) for batch in batches])
    reduction = Reduction.fit(states[:_WORDS_TO_FIT_ON], source="", dimensions=ready.vector_width)
    rows = reduction.rows(states, np.ones(len(words)))[:, :-1].astype(np.float32)
    return VectorTable.build({word: row for row, word in enumerate(words)}, [rows])
