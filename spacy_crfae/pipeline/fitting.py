"""The fitting of the feature tables and the lexicon, when training starts."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from thinc.api import Model
from tqdm import tqdm

from spacy_crfae.errors import InputError
from spacy_crfae.features.extract import Extractor
from spacy_crfae.features.kinds import Feature, GazetteerFeature, predicted_attrs, read_anything
from spacy_crfae.features.lexicon import Lexicon
from spacy_crfae.features.passage import Passage
from spacy_crfae.features.precomputed import targets_of
from spacy_crfae.features.tokens import Tokens
from spacy_crfae.messages import warn
from spacy_crfae.model.layer import get_extractor, get_lexicon
from spacy_crfae.nesting import NESTED_KEY, depths
from spacy_crfae.pipeline.states import StateReader
from spacy_crfae.pipeline.upstream import Upstream
from spacy_crfae.vectors.host import HostVectors
from spacy_crfae.vectors.shrinking import shrink_table
from spacy_crfae.vectors.sources import load_vectors
from spacy_crfae.vectors.table import VectorTable

# With fewer tokens than this, `initialize` was given a token example and not the corpus.
_SMALLEST_CORPUS = 1_000
# A trained tagger does not give this many tokens one and the same tag.
_ENOUGH_TO_VARY = 20
_DOCS_AT_ONCE, _DOCS_TO_PROBE = 256, 64
# Each chain takes time, so a depth gets one only if it has more than this share of the entities.
_MOST_CHAINS, _RAREST_DEPTH = 5, 0.005


def fit(
    extractor: Extractor,
    lexicon: Lexicon,
    upstream: Upstream,
    docs: list[Doc],
    *,
    vocab: Vocab,
    vectors: VectorTable | None,
    is_streamed: bool,
    base: Model | None,
    states: StateReader,
) -> None:
    table: VectorTable | HostVectors | None = vectors
    if table is None and vocab.vectors.size:
        table = HostVectors.from_vocab(vocab)

    features = extractor.available
    if extractor.configured is None:
        features = _choose_features(features, upstream, docs[:_DOCS_TO_PROBE], vocab.lang)
    idle = [name for name, feature in features.items() if feature.precomputed]
    if idle and not any(map(targets_of, docs)):
        warn(f"No example brings the precomputed {idle}, so they are left out of the model.")
        features = {name: feature for name, feature in features.items() if name not in idle}
    attrs, everything = predicted_attrs(features.values()), read_anything(features.values())
    upstream.forget()
    passages: list[Passage] = []
    with tqdm(
        total=len(docs), desc="Reading features", unit=" docs", disable=None, leave=False
    ) as bar:
        for start in range(0, len(docs), _DOCS_AT_ONCE):
            some = docs[start : start + _DOCS_AT_ONCE]
            visible = Tokens(some).visible_by_doc()
            passages += upstream.for_training(some, visible, attrs, everything=everything)
            bar.update(len(some))
    for attr in attrs:
        if _never_varies(attr, passages):
            raise InputError(
                f"crfae_ner uses {attr} as a feature, but every token gets the same {attr}. The "
                "component that sets it is untrained, was wiped by `nlp.initialize()`, or listens "
                "to a tok2vec that is missing. Source a trained one and freeze it."
            )
    is_sample = is_streamed or sum(map(len, docs)) < _SMALLEST_CORPUS
    extractor.fit(
        list(features),
        passages,
        is_sample=is_sample,
        base=get_extractor(base) if base else None,
        reduce=lambda feature, inherited: states.fit(feature, docs, inherited),
    )
    lexicon.fit(passages, table, is_sample=is_sample, base=get_lexicon(base) if base else None)


def count_chains(entities: list[Sequence[Span]]) -> int:
    """A chain for each depth of nesting that is common enough to be learnt."""
    triples = (list({(span.start, span.end, span.label_) for span in some}) for some in entities)
    counts = Counter(depth for some in triples for depth in depths(some))
    common = (d for d in range(_MOST_CHAINS) if counts[d] > _RAREST_DEPTH * counts.total())
    n_chains = max(1 + max(common, default=0), 2)
    if deeper := sum(count for depth, count in counts.items() if depth >= n_chains):
        warn(
            f"{deeper:,} of {counts.total():,} spans lie deeper than the {n_chains} levels of the "
            f"model, and are not learnt. It has at most {_MOST_CHAINS}, and none that is rare."
        )
    return n_chains


def refuse_unread_groups(docs: list[Doc], *, key: str | None, ignored: set[str | None]) -> None:
    """`key` names the group of a nested component. Spans elsewhere would be lost in silence."""
    groups = {name for doc in docs for name, group in doc.spans.items() if len(group)} - ignored
    if not groups or (key and groups & {key, NESTED_KEY}):
        return
    problem = (
        f"The examples have spans in {sorted(groups)}, which crfae_ner does not read. If they are "
        f'the entities, set nested = true and spans_key = "{min(groups)}".'
    )
    if not any(doc.ents for doc in docs):
        raise InputError(problem)
    if key:
        warn(f"{problem} Until then it learns only doc.ents.")


def choose_vectors(
    source: str | Path | None, inherited: VectorTable | None, **limits: Any
) -> VectorTable | None:
    for setting, name in {"width": "vector_width", "max_rows": "vector_rows"}.items():
        if limits[setting] is not None and limits[setting] < 1:
            raise InputError(f"`{name}` must be 1 or more; got {limits[setting]}.")
    table = inherited if source is None else load_vectors(str(source))
    return None if table is None else shrink_table(table, **limits)


def describe(extractor: Extractor, lexicon: Lexicon) -> str:
    vectors = "no word vectors"
    if lexicon.vectors:
        owner = "the pipeline's" if isinstance(lexicon.vectors, HostVectors) else "its own"
        vectors = f"{owner} word vectors ({lexicon.vectors.width} wide)"
    return f"{vectors}; features: {', '.join(extractor.tables) or 'none'}"


def _choose_features(
    defaults: dict[str, Feature], upstream: Upstream, docs: list[Doc], lang: str
) -> dict[str, Feature]:
    """Tags or else POS, if the pipeline predicts them; shapes; and the English gazetteer."""
    chosen: dict[str, Feature] = {}
    for name, feature in defaults.items():
        if isinstance(feature, GazetteerFeature):
            is_usable = lang == "en"
        elif attrs := predicted_attrs([feature]):
            is_usable = not chosen and _is_predicted(attrs.pop(), upstream, docs)
        else:
            is_usable = True
        if is_usable:
            chosen[name] = feature
    return chosen


def _is_predicted(attr: str, upstream: Upstream, docs: list[Doc]) -> bool:
    # Asked of bare words: tags that only the examples carry would be missing at prediction.
    words = [token.text for doc in docs for token in doc[:200] if not token.is_space]
    probe = Doc(
        docs[0].vocab,
        words=[*words[:200], *["She", "saw", "2", "old", "dogs", ",", "twice", "."] * 3],
    )
    upstream.forget()
    passages = upstream.annotate([probe], [np.arange(len(probe))], {attr}, everything=False)
    return bool(passages[0].plain.to_array(attr).all()) and not _never_varies(attr, passages)


def _never_varies(attr: str, passages: list[Passage]) -> bool:
    values = np.concatenate([passage.plain.to_array(attr) for passage in passages])
    return len(values) >= _ENOUGH_TO_VARY and values.min() == values.max()
