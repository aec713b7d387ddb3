"""Getting other components' annotations onto the text that features read.

In training, spaCy hands over Docs with no tags, so the host pipeline's tagger is run here, once
for each text. In prediction the Doc's own tags are used, unless they are in doubt: the tagger saw
extra whitespace, or had no vectors from its tok2vec, or is not the one that training had. Then the
host's tagger is run again, on a copy without that whitespace.
"""

import hashlib
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import get_current_ops

from spacy_crfae.errors import InputError
from spacy_crfae.features.passage import PREDICTED_ATTRS, Passage, without_whitespace
from spacy_crfae.features.tables import ValueTable
from spacy_crfae.pipeline.suppliers import Components, Suppliers, find_annotators
from spacy_crfae.pipeline.tag_sets import TagSet

MAX_CACHED_TOKENS = 3_000_000
# These bound the tagger's memory on long documents. A GPU needs the larger to be busy.
_PIPE_BATCH, _PIPE_BATCH_ON_A_GPU = 16, 256


class Upstream:
    """The components of `host` that come before `owner`. In training that includes disabled ones:
    spaCy disables frozen components while it initialises the rest.
    """

    def __init__(self, host: Language | None, owner: object) -> None:
        self.host, self.owner = host, owner
        self.forget()

    def forget(self) -> None:
        self._cache: dict[bytes, Passage] = {}
        self._cached_tokens = 0
        self._cached_request: tuple[set[str], bool] | None = None
        self._found: tuple[tuple, Suppliers] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_cache": {}, "_cached_tokens": 0, "_found": None}

    def for_prediction(
        self,
        docs: list[Doc],
        visible: list[np.ndarray],
        attrs: set[str],
        tables: dict[str, ValueTable] | None = None,
    ) -> list[Passage]:
        """`tables` have the values that training met, for the attributes that have a tag set."""
        suppliers = self._suppliers(attrs)
        tag_sets = [TagSet(a, table, suppliers.labels[a]) for a, table in (tables or {}).items()]
        in_doubt = set()
        for doc, tokens in zip(docs, visible, strict=True):
            _require(attrs, doc, tokens)
            strangers = (one.has_strangers(doc.to_array(one.attr)[tokens]) for one in tag_sets)
            if suppliers.were_blind(doc, tokens) or any(strangers):
                in_doubt.add(doc)
        passages = self._passages(
            docs, visible, attrs, suppliers.components, are_annotated=True, in_doubt=in_doubt
        )
        for one in tag_sets:
            one.check(passage.plain.to_array(one.attr) for passage in passages)
        return passages

    def for_training(
        self, docs: list[Doc], visible: list[np.ndarray], attrs: set[str], *, everything: bool
    ) -> list[Passage]:
        """With `everything`, all earlier components run, for features that may read anything."""
        passages = self.annotate(docs, visible, attrs, everything=everything)
        for passage in passages:
            _require(attrs, passage.plain, np.arange(len(passage.plain)))
        return passages

    def annotate(
        self, docs: list[Doc], visible: list[np.ndarray], attrs: set[str], *, everything: bool
    ) -> list[Passage]:
        """`for_training` without the check that the attributes are there."""
        annotators = self._annotators(attrs)
        if not (self._earlier() if everything else annotators):
            return self._passages(docs, visible, attrs, [], are_annotated=True)
        if self._cached_request != (attrs, everything):
            self.forget()
            self._cached_request = (attrs, everything)
        keys = [_content_key(doc) for doc in docs]
        new = {key: i for i, key in enumerate(keys) if key not in self._cache}
        copies = [docs[i].copy() for i in new.values()]
        if everything:
            copies = _run(self._earlier(), copies)
        made = self._passages(
            copies, [visible[i] for i in new.values()], attrs, annotators, are_annotated=everything
        )
        fresh = {}
        for key, passage in zip(new, made, strict=True):
            if not everything:
                passage = Passage(passage.plain, np.arange(len(passage.plain)), passage.plain)
            fresh[key] = passage
            # A Doc from a memory zone points at freed memory once the zone ends.
            is_transient = passage.doc.vocab.in_memory_zone  # type: ignore[attr-defined]
            if self._cached_tokens < MAX_CACHED_TOKENS and not is_transient:
                self._cache[key] = passage
                self._cached_tokens += len(passage.doc)
        return [fresh.get(key) or self._cache[key] for key in keys]

    def names_for(self, attrs: set[str], *, everything: bool) -> set[str]:
        """Name the components that `for_training` runs."""
        return {name for name, _ in (self._earlier() if everything else self._annotators(attrs))}

    def _passages(
        self,
        docs: list[Doc],
        visible: list[np.ndarray],
        attrs: set[str],
        annotators: Components,
        *,
        are_annotated: bool,
        in_doubt: Collection[Doc] = (),
    ) -> list[Passage]:
        # After `source=`, the Docs' vocabulary is not the host's, whose tagger may need its own
        # vectors. Otherwise the Docs' is better, since a memory zone clears only that one.
        tagger_vocab = None
        if annotators and self.host and self.host.vocab.vectors.size:
            tagger_vocab = self.host.vocab
        passages = []
        for doc, tokens in zip(docs, visible, strict=True):
            plain = doc
            if doc in in_doubt or _has_extra_whitespace(doc, tokens):
                vocab = doc.vocab if tagger_vocab is None else tagger_vocab
                plain = without_whitespace(doc, tokens, vocab)
            passages.append(Passage(doc, tokens, plain))
        rebuilt = [passage for passage in passages if passage.plain is not passage.doc]
        _run(annotators, [passage.plain for passage in (rebuilt if are_annotated else passages)])
        for passage in rebuilt:
            _fill_blanks(passage, attrs)
        return passages

    def _earlier(self) -> Components:
        components = list(self.host.components) if self.host else []
        places = [i for i, (_, component) in enumerate(components) if component is self.owner]
        return components[: places[0]] if places else components

    def _annotators(self, attrs: set[str]) -> Components:
        return find_annotators(self.host, self._earlier(), attrs)

    def _suppliers(self, attrs: set[str]) -> Suppliers:
        """They are remembered, since the search takes as long as tagging a sentence."""
        earlier = self._earlier()
        state = attrs, earlier, self.host and self.host.disabled
        if self._found is None or self._found[0] != state:
            self._found = state, Suppliers(self.host, earlier, attrs)
        return self._found[1]


def _run(components: Components, docs: list[Doc]) -> list[Doc]:
    stream: Iterable[Doc] = docs
    size = _PIPE_BATCH if get_current_ops().device_type == "cpu" else _PIPE_BATCH_ON_A_GPU
    for _, component in components:
        if hasattr(component, "pipe"):
            stream = component.pipe(stream, batch_size=size)
        else:
            stream = map(component, stream)
    annotated = []
    for doc in stream:
        doc.tensor = np.zeros(0, dtype=np.float32)  # by far the largest part of a cached Doc
        annotated.append(doc)
    return annotated


def _has_extra_whitespace(doc: Doc, visible: np.ndarray) -> bool:
    ends_in_space = bool(len(doc) and doc[-1].whitespace_ and not doc.has_unknown_spaces)
    return ends_in_space or len(visible) < len(doc)


def _fill_blanks(passage: Passage, attrs: set[str]) -> None:
    """Take from the Doc what no component set again, such as tags that came from the tokenizer."""
    for attr in attrs:
        values = passage.plain.to_array(attr)
        if not values.all():
            originals = passage.doc.to_array(attr)[passage.visible]
            filled: Any = np.where(values, values, originals)
            passage.plain.from_array([attr], filled)


def _content_key(doc: Doc) -> bytes:
    columns = doc.to_array(["ORTH", "SPACY", "NORM", "SENT_START", "ENT_TYPE", *PREDICTED_ATTRS])
    return hashlib.blake2b(columns.tobytes() + repr(doc.user_data).encode()).digest()


def _require(attrs: set[str], doc: Doc, visible: np.ndarray) -> None:
    for attr in sorted(attrs):
        # Not `has_annotation`: rules tag whitespace even where no tagger ran.
        if len(visible) and not doc.to_array(attr)[visible].any():
            raise InputError(
                f"crfae_ner uses {attr} as a feature, and got a Doc with no {attr} annotation. "
                f"Put a trained component that sets it (a tagger for TAG, a parser for DEP) before "
                "crfae_ner and leave it enabled, or train without that feature. A component of "
                f'your own must declare assigns=["token.{attr.lower()}"].'
            )
