"""Passages with what the base reconstructs, which is worked out once and then cached."""

from itertools import chain, islice

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from pipelines.recipe.text import Text, carry_targets, plain, to_doc
from spacy_crfae.corpus.splitting import copy_words, split_doc
from spacy_crfae.evaluation.loading import blank_pipeline, find_component, load_pipeline
from spacy_crfae.features.precomputed import attach_targets, targets_of
from spacy_crfae.model.layer import get_extractor
from spacy_crfae.workflow.bases import read_config
from spacy_crfae.workflow.pretraining.cache import TargetCache
from spacy_crfae.workflow.pretraining.targets import TargetMaker
from spacy_crfae.workflow.pretraining.text import MOST_TOKENS_A_DOC
from spacy_crfae.workflow.reconstructing import states_of

_PASSAGES_AT_ONCE = 200


class BaseTargets:
    def __init__(
        self, base: str, *, encoder: str, tagger: Language | None, cache: TargetCache
    ) -> None:
        """`encoder` and `tagger` are those that the base had."""
        self.base, config = base, read_config(base)
        (states_of(config) or {})["encoder"] = encoder  # a saved base has lost a local one's folder
        self._maker = TargetMaker.of(config, tagger, cache)
        self.tables = get_extractor(find_component(load_pipeline(base)).model).tables

    def docs(self, passages: list[str], nlp: Language) -> list[Doc]:
        """They are cut up as for pretraining, which has left their targets in the cache."""
        docs: list[Doc] = []
        for first in range(0, len(passages), _PASSAGES_AT_ONCE):
            some = passages[first : first + _PASSAGES_AT_ONCE]
            pieces = [split_doc(nlp(passage), MOST_TOKENS_A_DOC) for passage in some]
            targeted = iter(self._maker.with_targets(list(chain(*pieces)), self.tables))
            docs += (_whole(list(islice(targeted, len(own)))) for own in pieces)
        return docs

    def annotated(self, texts: list[Text], copies: list[Text], nlp: Language) -> list[Doc]:
        """The Doc of each copy, with the targets of the words that it has kept of its text."""
        docs = [to_doc(copy, nlp) for copy in copies]
        originals = self.docs(list(map(plain, texts)), nlp)
        for original, copy, doc in zip(originals, copies, docs, strict=True):
            carry_targets(original, copy, doc)
        return docs


def sentence_splitter(lang: str) -> Language:
    nlp = blank_pipeline(lang)
    nlp.add_pipe("sentencizer")
    return nlp


def _whole(pieces: list[Doc]) -> Doc:
    if len(pieces) == 1:
        return pieces[0]
    doc, found = Doc.from_docs(list(map(copy_words, pieces)), False), list(map(targets_of, pieces))
    attach_targets(doc, {name: np.concatenate([one[name] for one in found]) for name in found[0]})
    return doc
