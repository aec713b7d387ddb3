"""The first stage: Docs in, a flat batch and a mask of allowed tags out."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from spacy_crfae.batch import Batch
from spacy_crfae.features.casing import vary_case
from spacy_crfae.features.extract import Extractor
from spacy_crfae.features.gazetteer import Gazetteer
from spacy_crfae.features.kinds import StatesFeature, predicted_attrs, read_anything
from spacy_crfae.features.passage import PREDICTED_ATTRS, Passage
from spacy_crfae.features.reduction import Reduction
from spacy_crfae.features.segments import lengths_between
from spacy_crfae.features.tokens import Tokens
from spacy_crfae.features.views import read_tokens
from spacy_crfae.pipeline.constraints import Constraints, from_docs
from spacy_crfae.pipeline.gold import GoldReader, GoldSettings
from spacy_crfae.pipeline.states import StateReader
from spacy_crfae.pipeline.tag_sets import trained_values
from spacy_crfae.pipeline.upstream import Upstream


@dataclass(frozen=True, kw_only=True)
class Prepared:
    tokens: Tokens
    batch: Batch
    constraints: list[Constraints]  # for each chain, with the same segments
    masks: list[np.ndarray]  # Boolean [visible tokens, tags] for each chain
    lengths: np.ndarray  # [segments]


def prepare(
    docs: list[Doc],
    extractor: Extractor,
    upstream: Upstream,
    *,
    labels: tuple[str, ...],
    overwrite: bool,
    reads_markup: bool,
    refines: bool = False,
    n_chains: int = 1,
) -> Prepared | None:
    """The mask keeps the Docs' own entities. Gives None if the Docs have no visible token."""
    tokens = read_tokens(docs, reads_markup=reads_markup, refines=refines, reorders=refines)
    if not len(tokens.visible):
        return None
    outermost = from_docs(tokens, _numbered(labels), overwrite=overwrite)
    inner = Constraints(starts=outermost.starts, outside=outermost.outside)
    constraints = [outermost, *[inner] * (n_chains - 1)]
    return _assemble(tokens, constraints, extractor, upstream, len(labels), training=False)


def prepare_examples(
    examples: list[Example],
    gold: GoldReader,
    extractor: Extractor,
    upstream: Upstream,
    reader: StateReader,
    *,
    labels: tuple[str, ...],
    settings: GoldSettings,
) -> Prepared | None:
    """The same for training, where the mask allows the tags that agree with the annotation."""
    given = [example.predicted for example in examples]
    tokens = read_tokens(given, reads_markup=settings.reads_markup, refines=True)
    examples = [
        eg if source.refined is source.given else Example(source.refined, eg.reference)
        for source, eg in zip(tokens.sources, examples, strict=True)
    ]
    if not len(tokens.visible):
        return None
    # These are read before the case is varied, so each text is encoded only once.
    states = {
        name: reader.recall(feature, table, tokens.visible_words())
        for name, feature in extractor.features(training=True).items()
        if isinstance(feature, StatesFeature) and not feature.precomputed
        if isinstance(table := extractor.tables[name], Reduction)
    }
    if settings.vary_case:
        tokens = Tokens(vary_case(tokens.docs, settings.vary_case), tokens.sources)
    constraints = gold.constraints(examples, tokens, _numbered(labels), settings)
    return _assemble(
        tokens, constraints, extractor, upstream, len(labels), training=True, states=states
    )


def is_annotated(doc: Doc) -> bool:
    return bool(doc.spans) or doc.has_annotation("ENT_IOB")


def _assemble(
    tokens: Tokens,
    constraints: list[Constraints],
    extractor: Extractor,
    upstream: Upstream,
    n_labels: int,
    *,
    training: bool,
    states: dict[str, np.ndarray] | None = None,
) -> Prepared:
    passages = _passages(tokens, extractor, upstream, training=training)
    starts = constraints[0].starts
    return Prepared(
        tokens=tokens,
        batch=extractor.batch(tokens, passages, starts, training=training, states=states),
        constraints=constraints,
        masks=[known.allowed_tags(n_labels) for known in constraints],
        lengths=lengths_between(starts),
    )


def _passages(
    tokens: Tokens, extractor: Extractor, upstream: Upstream, *, training: bool
) -> list[Passage]:
    if not extractor.needs_passages(training=training):
        return []
    features, visible = extractor.features(training=training), tokens.visible_by_doc()
    pattern_keys = _pattern_keys(extractor.tables[name] for name in features)
    attrs = predicted_attrs(features.values()) | pattern_keys.intersection(PREDICTED_ATTRS)
    if not training:
        return upstream.for_prediction(tokens.docs, visible, attrs, trained_values(extractor))
    everything = read_anything(features.values()) or "_" in pattern_keys
    return upstream.for_training(tokens.docs, visible, attrs, everything=everything)


def _pattern_keys(tables: Iterable[object]) -> set[str]:
    """The attributes that gazetteers' token patterns test. `_` stands for any extension."""
    gazetteers = (table for table in tables if isinstance(table, Gazetteer))
    patterns = (pattern for gazetteer in gazetteers for _, pattern in gazetteer.patterns)
    return {key.upper() for pattern in patterns for token in pattern for key in token}


def _numbered(labels: tuple[str, ...]) -> dict[str, int]:
    return {label: number for number, label in enumerate(labels)}
