"""The `crfae_ner` factory. Every `spacy.load` imports this, so it imports the rest lazily."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from thinc.api import Model

import spacy_crfae.pipeline.confidence  # registers Span._.crfae_score
import spacy_crfae.pipeline.token_probabilities  # noqa: F401  (and Doc._.crfae_probabilities)


@Language.factory(
    "crfae_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type", "span._.crfae_score"],
    default_config={
        "model": {
            "@architectures": "spacy-crfae.CRFAE.v1",
            "base": {"@architectures": "spacy-crfae.BiLSTMCRF.v1"},
        },
        "overwrite": False,
        "threshold": 0.0,
        "entity_bonus": 0.0,
        "candidates_key": None,
        "candidates_threshold": 0.01,
        "incorrect_spans_key": None,
        "join_sentences": 0.25,
        "mixed_precision": False,
        "vary_case": 0.15,
        "head_rate_scale": 1.0,
        "soft_spans_key": None,
        "nested": False,
        "spans_key": "sc",
        "precision": "float32",
        "threads": 1,
        "token_probabilities": False,
        "scorer": {"@scorers": "spacy.ner_scorer.v1"},
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_crfae_ner(
    nlp: Language,
    name: str,
    model: Model,
    overwrite: bool,
    threshold: float,
    entity_bonus: float,
    candidates_key: str | None,
    candidates_threshold: float,
    incorrect_spans_key: str | None,
    join_sentences: float,
    scorer: Callable | None,
    mixed_precision: bool,
    vary_case: float,
    head_rate_scale: float,
    soft_spans_key: str | None,
    nested: bool,
    spans_key: str,
    precision: str,
    threads: int,
    token_probabilities: bool,
    # Configs of format 2 have this key, and spaCy checks it before `upgrade_config` can drop it.
    self_training_from: int | None = None,
) -> Any:
    from spacy_crfae.pipeline.component import CRFAEEntityRecognizer
    from spacy_crfae.pipeline.host import adapt_host
    from spacy_crfae.pipeline.requirements import declare_requirement

    adapt_host(nlp)
    declare_requirement(nlp, model)
    return CRFAEEntityRecognizer(
        nlp.vocab,
        model,
        name,
        nlp=nlp,
        overwrite=overwrite,
        threshold=threshold,
        entity_bonus=entity_bonus,
        candidates_key=candidates_key,
        candidates_threshold=candidates_threshold,
        incorrect_spans_key=incorrect_spans_key,
        join_sentences=join_sentences,
        mixed_precision=mixed_precision,
        vary_case=vary_case,
        head_rate_scale=head_rate_scale,
        soft_spans_key=soft_spans_key,
        nested=nested,
        spans_key=spans_key,
        precision=precision,
        threads=threads,
        token_probabilities=token_probabilities,
        scorer=scorer,
    )
