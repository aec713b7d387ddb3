"""Getting other components' annotations onto the text that features read.

In training, spaCy hands over Docs with no tags, so the host pipeline's tagger is run here, once
for each text. In prediction the Doc's own tags are used, unless the tagger saw extra whitespace,
which changes them: then it is run again on the text without.
"""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model, get_current_ops

from spacy_crfae.errors import InputError
from spacy_crfae.features.passage import PREDICTED_ATTRS, Passage, without_whitespace

MAX_CACHED_TOKENS = 3_000_000
# These bound the tagger's memory on long documents. A GPU needs the larger to be busy.
_PIPE_BATCH, _PIPE_BATCH_ON_A_GPU = 16, 256

# The components to run for an attribute, by what they assign. Rules derive POS and MORPH from the
# tags and the parse, and lemmas from those.
_GRAMMAR = {"token.tag", "token.pos", "token.morph", "token.dep"}
_SOURCES = {
    "TAG": {"token.tag"},
    "DEP": {"token.dep"},
    "POS": _GRAMMAR,
    "MORPH": _GRAMMAR,
    "LEMMA": {*_GRAMMAR, "token.lemma"},
}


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

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_cache": {}, "_cached_tokens": 0}

    def for_prediction(
        self, docs: list[Doc], visible: list[np.ndarray], attrs: set[str]
    ) -> list[Passage]:
        for doc, tokens in zip(docs, visible, strict=True):
            _require(attrs, doc, tokens)
        annotators = []
        if self.host and any(map(_has_extra_whitespace, docs, visible)):
            disabled = self.host.disabled
            annotators = [pair for pair in self._annotators(attrs) if pair[0] not in disabled]
        return self._passages(docs, visible, attrs, annotators, are_annotated=True)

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
        annotators: list[tuple[str, Any]],
        *,
        are_annotated: bool,
    ) -> list[Passage]:
        # After `source=`, the Docs' vocabulary is not the host's, whose tagger may need its own
        # vectors. Otherwise the Docs' is better, since a memory zone clears only that one.
        tagger_vocab = None
        if annotators and self.host and self.host.vocab.vectors.size:
            tagger_vocab = self.host.vocab
        passages = []
        for doc, tokens in zip(docs, visible, strict=True):
            plain = doc
            if _has_extra_whitespace(doc, tokens):
                vocab = doc.vocab if tagger_vocab is None else tagger_vocab
                plain = without_whitespace(doc, tokens, vocab)
            passages.append(Passage(doc, tokens, plain))
        rebuilt = [passage for passage in passages if passage.plain is not passage.doc]
        _run(annotators, [passage.plain for passage in (rebuilt if are_annotated else passages)])
        for passage in rebuilt:
            _fill_blanks(passage, attrs)
        return passages

    def _earlier(self) -> list[tuple[str, Any]]:
        components = list(self.host.components) if self.host else []
        places = [i for i, (_, component) in enumerate(components) if component is self.owner]
        return components[: places[0]] if places else components

    def _annotators(self, attrs: set[str]) -> list[tuple[str, Any]]:
        if self.host is None or not attrs:
            return []
        wanted = set().union(*(_SOURCES[attr] for attr in attrs))
        earlier = self._earlier()
        metas = {name: self.host.get_pipe_meta(name) for name, _ in earlier}
        names = {name for name, meta in metas.items() if wanted.intersection(meta.assigns)}
        # spaCy's record of who listens misses a component that was disabled at loading.
        listened_to = {
            getattr(node, "upstream_name", None)
            for name, component in earlier
            if name in names and isinstance(getattr(component, "model", None), Model)
            for node in component.model.walk()
        }
        return [
            (name, component)
            for name, component in earlier
            if name in names
            or metas[name].factory == "attribute_ruler"
            or names.intersection(getattr(component, "listening_components", ()))
            or (hasattr(component, "listener_map") and not listened_to.isdisjoint({name, "*"}))
        ]


def _run(components: list[tuple[str, Any]], docs: list[Doc]) -> list[Doc]:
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
