"""A trained pipeline that a new crfae_ner starts from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.tokens import Doc, Span
from thinc.api import Model

from spacy_crfae.errors import InputError
from spacy_crfae.features.gazetteer import Gazetteer
from spacy_crfae.features.reduction import Reduction
from spacy_crfae.features.tables import ValueTable
from spacy_crfae.messages import say
from spacy_crfae.model.grafting import Correspondence, grafted
from spacy_crfae.model.layer import encoders, get_extractor, get_lexicon, get_shim, has_listener
from spacy_crfae.pipeline.trained_on import TrainedOn
from spacy_crfae.vectors.host import HostVectors
from spacy_crfae.vectors.sources import load_vectors
from spacy_crfae.vectors.table import VectorTable

_WORDS_TO_COMPARE = 20_000
_FEWEST_SHARED_WORDS = 2  # for each dimension of the vectors
_DEEP = "depth", "word_encoder_width"
_READ_BY_A_WORD_ENCODER = "char_width", "char_filters", "char_relu"


class Base:
    def __init__(self, source: str | Path, name: str | None = None) -> None:
        try:
            self.nlp = spacy.load(source)
        except OSError as error:
            raise not_a_pipeline(source, error) from None
        component: Any = self.nlp.get_pipe(component_name(self.nlp.config, source, name))
        self.model: Model = component.model
        self.temperature: float = component.temperature
        self.trained_on: TrainedOn = component._learner.trained_on
        self._labels: tuple[str, ...] = component.labels
        vectors = get_lexicon(self.model).vectors
        self.vectors = load_vectors(str(source)) if isinstance(vectors, HostVectors) else vectors

    def graft(
        self, model: Model, labels: tuple[str, ...], entities: Sequence[Sequence[Span]]
    ) -> None:
        """Replace the model's random weights, as far as the two have parts in common."""
        ours, theirs = get_lexicon(model), get_lexicon(self.model)
        tables = get_extractor(self.model).tables
        links = Correspondence(
            vector_map=_vector_map(ours.vectors, self.vectors),
            word_rows=_rows_in(theirs.words, ours.words),
            feature_rows={
                name: rows
                for name, table in get_extractor(model).tables.items()
                if (rows := _rows_in(tables.get(name), table)) is not None
            },
            has_same_context=self._copy_tok2vec(model),
            label_mixes=self._label_mixes(labels, entities) if self._labels else None,
        )
        shim = get_shim(model)
        shim.set_weights(grafted(shim.weights, get_shim(self.model).weights, links))

    def lend_encoder(self, model: Model) -> None:
        """A saved pipeline has lost the path of a local encoder, so it cannot be loaded anew."""
        for ours, theirs in zip(encoders(model), encoders(self.model), strict=False):
            is_alike = ours.attrs["layers"] in (None, theirs.attrs["layers"])
            if is_alike and ours.attrs["name"] == theirs.attrs["name"]:
                _copy_layer(ours, theirs)

    def lend_shape(self, model: Model, component_config: dict[str, Any]) -> None:
        """Make the model and its config as deep as the base, whose layers are of no use in part."""
        shim, theirs = get_shim(model), get_shim(self.model).settings
        shape = {name: max(getattr(one, name) for one in (shim.settings, theirs)) for name in _DEEP}
        if theirs.word_encoder_width:
            shape |= {name: getattr(theirs, name) for name in _READ_BY_A_WORD_ENCODER}
        if changes := {
            k: value for k, value in shape.items() if getattr(shim.settings, k) != value
        }:
            shim.settings = replace(shim.settings, **changes)
            block = component_config.get("model", {})
            while "base" in block:
                block = block["base"]
            block.update(changes)
            say(f"The model takes these from its base: {changes}.")

    def _copy_tok2vec(self, model: Model) -> bool:
        if not model.layers or has_listener(model) or _outline(model) != _outline(self.model):
            return False
        _copy_layer(model.layers[0], self.model.layers[0])
        return True

    def _label_mixes(
        self, labels: tuple[str, ...], entities: Sequence[Sequence[Span]]
    ) -> np.ndarray:
        """A label starts as those that the base gives its entities, whatever they are called."""
        known = self._labels
        is_namesake = np.equal.outer(np.array(labels, object), np.array(known, object))
        counts, words = is_namesake + 0.01, 0
        for some in filter(None, entities):
            gold = some[0].doc
            if (words := words + len(gold)) > _WORDS_TO_COMPARE + len(gold):
                break
            doc = self.nlp(Doc(self.nlp.vocab, words=[token.text for token in gold]))
            for entity in some:
                if (found := doc[entity.end - 1].ent_type_) in known:
                    counts[labels.index(entity.label_), known.index(found)] += 1
        is_same = is_namesake & (counts == counts.max(axis=1, keepdims=True, initial=0))
        mixes = np.where(is_same.any(axis=1, keepdims=True), is_same, counts**2)
        return mixes / mixes.sum(axis=1, keepdims=True)


def component_name(config: Any, source: str | Path, chosen: str | None = None) -> str:
    """Name the crfae_ner in a base's config: the `chosen` one, or else the first."""
    factories = {
        name: config["components"][name].get("factory") for name in config["nlp"]["pipeline"]
    }
    if ours := [name for name, factory in factories.items() if factory == "crfae_ner"]:
        if chosen not in (None, *ours):
            raise InputError(f"--component must be one of {ours}.")
        return chosen or ours[0]
    raise InputError(
        f"The base '{source}' has no crfae_ner, only {config['nlp']['pipeline']}. To learn from "
        "such a pipeline, use `spacy crfae distill`."
    )


def not_a_pipeline(source: str | Path, error: OSError) -> InputError:
    return InputError(
        f"The base '{source}' is not a pipeline that spaCy can load. Name an installed package, or "
        f"a folder such as model-best. spaCy says: {error}"
    )


def _copy_layer(layer: Model, source: Model) -> None:
    chosen: Any = {key: layer.attrs[key] for key in ("fine_tune", "window") if key in layer.attrs}
    layer.from_bytes(source.to_bytes()).attrs.update(chosen)


def _outline(model: Model) -> list[Any]:
    return [
        (
            node.name,
            Path(node.attrs.get("name", "")).name,
            node.attrs.get("layers"),
            *map(node.maybe_get_dim, node.dim_names),
        )
        for layer in model.layers
        for node in layer.walk()
    ]


def _rows_in(old: object, new: object) -> np.ndarray | None:
    if isinstance(old, ValueTable) and isinstance(new, ValueTable):
        return np.concatenate([np.arange(new.spare) % old.spare, old.rows(new.known)])
    if isinstance(old, Gazetteer) and isinstance(new, Gazetteer) and old.labels == new.labels:
        return np.arange(len(new))
    if isinstance(new, Reduction) and new is old:
        return np.arange(len(new))
    return None


def _vector_map(new: object, old: VectorTable | None) -> np.ndarray | None:
    """Fit the linear map between two tables, on the commonest words that both have."""
    if not isinstance(new, VectorTable) or old is None:
        return None
    if new is old:
        return np.eye(old.width, dtype=np.float32)
    # A shrunken table keeps only the low half of each key.
    keys = new.keys.astype(np.uint32), old.keys.astype(np.uint32)
    _, in_new, in_old = np.intersect1d(*keys, return_indices=True)
    if len(in_new) < _FEWEST_SHARED_WORDS * new.width:
        raise InputError(
            f"These word vectors have only {len(in_new):,} words in common with the base's. Leave "
            "them out, to use the base's own, or train without the base."
        )
    common = np.argsort(old.rows[in_old], kind="stable")[:_WORDS_TO_COMPARE]
    given, wanted = new.decode(new.rows[in_new[common]]), old.decode(old.rows[in_old[common]])
    return np.linalg.lstsq(given, wanted, rcond=None)[0]
