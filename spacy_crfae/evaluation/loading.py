"""Trained pipelines, as commands load and run them."""

import itertools
from collections.abc import Iterable, Iterator

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from tqdm import tqdm

from spacy_crfae.errors import InputError
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer


def find_component(nlp: Language, name: str | None = None) -> CRFAEEntityRecognizer:
    """The pipeline's crfae_ner. `name` is needed only where it has several."""
    ours = {key: pipe for key, pipe in nlp.pipeline if isinstance(pipe, CRFAEEntityRecognizer)}
    if not ours:
        raise InputError(f"This pipeline has no crfae_ner, only {nlp.pipe_names}.")
    if name is None and len(ours) == 1:
        (name,) = ours
    if name not in ours:
        raise InputError(f"--component must be one of {list(ours)}.")
    return ours[name]


def load_pipeline(source: str) -> Language:
    try:
        return spacy.load(source)
    except OSError as error:
        raise InputError(
            f"'{source}' is not a pipeline that spaCy can load. Name an installed package, or a "
            f"folder such as model-best. spaCy says: {error}"
        ) from None


def batches_for(
    component: CRFAEEntityRecognizer, nlp: Language, docs: list[Doc]
) -> Iterator[list[Doc]]:
    """The Docs in order, as the component would receive them from the ones before it."""
    later = list(itertools.dropwhile(lambda name: name != component.name, nlp.pipe_names))
    prepared: Iterable[Doc] = nlp.pipe(docs, disable=later)
    progress = tqdm(prepared, total=len(docs), unit=" docs", disable=None, leave=False)
    return minibatch(progress, nlp.batch_size)
