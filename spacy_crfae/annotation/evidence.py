"""What one model holds against the annotation of each sentence."""

from dataclasses import dataclass

import numpy as np
from spacy.attrs import ENT_IOB, SENT_START
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc
from spacy.training import Example

from spacy_crfae import tags
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.splitting import copy_words
from spacy_crfae.evaluation.labels import LabelMismatch
from spacy_crfae.evaluation.loading import batches_for
from spacy_crfae.evaluation.scores import tag_examples
from spacy_crfae.features.tokens import read_columns
from spacy_crfae.nesting import NESTED_KEY, all_entities, by_depth, with_innermost_repeated
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer, score_docs
from spacy_crfae.pipeline.constraints import IOB_MISSING, Constraints, among_visible
from spacy_crfae.pipeline.decode import tempered_chains
from spacy_crfae.pipeline.score import Scores


@dataclass(frozen=True)
class Evidence:
    tagged: Example  # the model's entities beside the annotated Doc
    starts: np.ndarray  # [sentences]: the first token of each
    # [tokens]: the exact probability that each token's tag is what the annotation says
    agreement: np.ndarray


def gather_evidence(
    component: CRFAEEntityRecognizer,
    nlp: Language,
    docs: list[Doc],
    tagged: list[Example] | None = None,
) -> list[Evidence]:
    """If the data plainly does not mark some of the model's labels, those count as O."""
    tagged = tagged or tag_examples(nlp, [make_example(nlp, doc) for doc in docs])
    mismatch = LabelMismatch.between(nlp, tagged, nested=component.nested)
    unmarked = set(component.labels).difference(mismatch.gold) if mismatch.is_serious else set()
    blanks = [make_example(nlp, doc).predicted for doc in docs]
    evidence: list[Evidence] = []
    for batch in batches_for(component, nlp, blanks):
        examples = tagged[len(evidence) : len(evidence) + len(batch)]
        golds = [example.reference for example in examples]
        agreement = np.ones(sum(map(len, batch)))
        if scores := score_docs(component, batch, overwrite=True):
            agreement[scores.prepared.tokens.visible] = _agreement(
                scores, component, golds, unmarked
            )
        parts = np.split(agreement, np.cumsum(list(map(len, batch)))[:-1])
        for example, part in zip(examples, parts, strict=True):
            starts = np.flatnonzero(sentence_starts(example.reference))
            evidence.append(Evidence(_without(unmarked, example), starts, part))
    return evidence


def sentence_starts(doc: Doc) -> np.ndarray:
    """Boolean [tokens]: the data's own bounds or else punctuation's, but none in an entity."""
    has_bounds = doc.to_array(SENT_START)[1:].any()
    flags = (doc if has_bounds else Sentencizer()(copy_words(doc))).to_array(SENT_START) == 1
    flags[0] = True
    for span in doc.ents:
        flags[span.start + 1 : span.end] = False
    return flags


def _agreement(
    scores: Scores, component: CRFAEEntityRecognizer, golds: list[Doc], unmarked: set[str]
) -> np.ndarray:
    tokens, labels = scores.prepared.tokens, component.labels
    chains = tempered_chains(scores, component.temperature)
    triples = [
        (first + span.start, first + span.end, span.label_)
        for gold, first in zip(golds, tokens.bounds.tolist(), strict=False)
        for span in all_entities(gold, nested=component.nested)
    ]
    iob, agreement = read_columns(golds, [ENT_IOB])[:, 0], np.ones(len(tokens.visible))
    layers = by_depth(triples, len(chains))
    layers = with_innermost_repeated(layers) if scores.repeats_innermost else layers
    for chain, layer in zip(chains, layers, strict=True):
        outside = iob != IOB_MISSING
        for start, end, _ in layer:
            outside[start:end] = False
        numbered = [(a, b, labels.index(label)) for a, b, label in layer if label in labels]
        known = Constraints(
            starts=np.zeros(len(tokens.visible), dtype=bool),
            outside=outside[tokens.visible],
            entities=among_visible(tokens, numbered),
        )
        allowed = known.allowed_tags(len(labels))
        for number in map(labels.index, unmarked):
            allowed[known.outside, tags.tag_id(number, 0) : tags.tag_id(number + 1, 0)] = True
        agreement = np.minimum(agreement, (chain.marginals * allowed).sum(axis=1))
    return agreement


def _without(labels: set[str], example: Example) -> Example:
    if not labels:
        return example
    doc = example.predicted.copy()
    doc.set_ents([span for span in doc.ents if span.label_ not in labels])
    if NESTED_KEY in doc.spans:
        doc.spans[NESTED_KEY] = [one for one in doc.spans[NESTED_KEY] if one.label_ not in labels]
    return Example(doc, example.reference)
