"""The English passages that the multilingual teacher learns the labels from."""

from pathlib import Path

from spacy.tokens import Span
from tqdm import tqdm

from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.selection import choose_passages, read_passages
from pipelines.recipe.text import Text, from_offsets
from spacy_crfae.evaluation.loading import load_pipeline

ENGLISH = ReadyPipeline.of("en")
_WORDS = 300_000


def labelled_english(source: Path) -> list[Text]:
    """The ready English pipeline labels them."""
    passages, nlp = (
        choose_passages(read_passages(source), words=_WORDS),
        load_pipeline(ENGLISH.name),
    )
    docs = nlp.pipe(tqdm(passages, desc="Labelling English", unit=" passages"))
    return [from_offsets(doc.text, map(_as_elsewhere, doc.ents)) for doc in docs]


def _as_elsewhere(entity: Span) -> tuple[int, int, str]:
    """Other languages leave articles and possessives out of a name, and keep an amount's sign."""
    span = ENGLISH.bare(entity)
    start = span.start_char
    if span.label_ == "MONEY" and span.start:
        before = span.doc[span.start - 1]
        if before.text.endswith(("$", "£", "€", "¥")) and not before.ent_type:
            start = before.idx
    return start, span.end_char, span.label_
