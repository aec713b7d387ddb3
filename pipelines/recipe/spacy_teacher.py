"""Labels from a spaCy transformer pipeline, for a language that has one with all 18."""

import spacy
from spacy.language import Language
from spacy.util import minibatch
from tqdm import tqdm

from pipelines.recipe import labels
from pipelines.recipe.fetching import fetched
from pipelines.recipe.language import ReadyPipeline
from pipelines.recipe.text import Offsets, Text, offsets_of
from spacy_crfae.annotation.selection import weigh
from spacy_crfae.evaluation.loading import find_component, load_pipeline, up_to
from spacy_crfae.libraries import require
from spacy_crfae.transformer.quantising import quantise

_PASSAGES_A_BATCH = 8


def labelled_by_spacy(ready: ReadyPipeline, passages: list[str], *, n_parts: int) -> list[Text]:
    """It labels `n_parts` more than the pipeline's folder has, or all for -1."""
    if n_parts and (left := labels.unlabelled(passages, ready.labels)):
        require("spacy_curated_transformers", to="run the teacher")
        parts = labels.in_parts(by_doubt(left, load_pipeline(ready.name)))
        teacher = spacy.load(fetched(str(ready.teacher)), enable=["transformer", "ner"])
        for layer in teacher.get_pipe("transformer").model.walk():  # type: ignore[attr-defined]
            for shim in layer.shims:
                quantise(shim._model)

        def label(batch: list[str]) -> list[list[Offsets]]:
            return [
                offsets_of(doc.ents) for doc in teacher.pipe(batch, batch_size=_PASSAGES_A_BATCH)
            ]

        label(parts[0][:_PASSAGES_A_BATCH])  # of all lengths, to set the scales
        name = "{lang}_{name} {version}, int8".format(**teacher.meta)
        labels.label_parts(
            label, parts[: None if n_parts < 0 else n_parts], ready.labels, teacher=name
        )
    return labels.labelled_texts(passages, ready.labels)


def by_doubt(passages: list[str], student: Language) -> list[str]:
    """Those that the student is least sure of come first, since they teach it most."""
    component, doubts = find_component(student), dict[str, float]()
    for batch in minibatch(tqdm(passages, desc="Ranking", unit=" passages"), student.batch_size):
        docs = list(up_to(component, student, batch))
        doubts |= {one.item: one.worth for one in weigh(component, docs, batch)}
    return sorted(doubts, key=doubts.__getitem__, reverse=True)
