"""Which of a pipeline's components supply the attributes that features read, and whether a Doc
got sound ones from them.
"""

from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.strings import get_string_id
from spacy.tokens import Doc
from thinc.api import Model

from spacy_crfae.errors import InputError

Components = list[tuple[str, Any]]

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


def find_annotators(host: Language | None, among: Components, attrs: set[str]) -> Components:
    """Choose those that set the attributes, and the encoders that they listen to."""
    if host is None or not attrs:
        return []
    names = {name for attr in attrs for name, _ in _setting(host, among, attr)}
    # spaCy's record of who listens misses a component that was disabled at loading.
    listened_to = {node.upstream_name for node in _listeners([c for c in among if c[0] in names])}
    return [
        (name, component)
        for name, component in among
        if name in names
        or host.get_pipe_meta(name).factory == "attribute_ruler"
        or names.intersection(getattr(component, "listening_components", ()))
        or (_is_encoder(component) and not listened_to.isdisjoint({name, "*"}))
    ]


class Suppliers:
    """The annotators of prediction: the enabled ones, with their encoders even if disabled."""

    def __init__(self, host: Language | None, earlier: Components, attrs: set[str]) -> None:
        disabled = host.disabled if host else []
        usable = [(name, one) for name, one in earlier if name not in disabled or _is_encoder(one)]
        self.components = find_annotators(host, usable, attrs)
        self._host, self._attrs = host, attrs
        encoders = {name for name, one in self.components if _is_encoder(one)}
        self._has_encoder, self._has_disabled_encoder = bool(encoders), bool(encoders & {*disabled})
        self._read_tensor = any(isinstance(n, Tok2VecListener) for n in _listeners(self.components))
        # The ids of the values that they can give each attribute, if they list them.
        self.labels = {
            attr: {
                get_string_id(label)
                for _, component in _setting(host, self.components, attr)
                for label in getattr(component, "labels", ())
            }
            for attr in attrs
        }

    def were_blind(self, doc: Doc, visible: np.ndarray) -> bool:
        """A listener that gets no vectors takes zeros, and its tagger gives every word one tag."""
        if not (self._host and self.components and len(visible)):
            return False
        lacks_vectors = self._read_tensor and not doc.tensor.size
        if lacks_vectors and not self._has_encoder:
            raise InputError(
                f"crfae_ner uses {' and '.join(sorted(self._attrs))} as a feature, and the "
                "component that sets it listens to a tok2vec that is missing. Include that too."
            )
        if lacks_vectors or self._has_disabled_encoder:
            return True
        # After `source=`, the Doc's pipeline is not the host, and only the tags themselves tell.
        is_foreign = doc.vocab is not self._host.vocab and not doc.tensor.size
        return is_foreign and any(len(set(doc.to_array(a)[visible])) == 1 for a in self._attrs)


def _setting(host: Language | None, among: Components, attr: str) -> Components:
    wanted = _SOURCES[attr]
    return [c for c in among if host and wanted.intersection(host.get_pipe_meta(c[0]).assigns)]


def _is_encoder(component: Any) -> bool:
    return hasattr(component, "listener_map")


def _listeners(components: Components) -> list[Any]:
    models = (getattr(component, "model", None) for _, component in components)
    nodes = (node for model in models if isinstance(model, Model) for node in model.walk())
    return [node for node in nodes if hasattr(node, "upstream_name")]
