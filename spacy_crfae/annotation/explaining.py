"""Why a pipeline tags one text as it does."""

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from wasabi import table

from spacy_crfae.evaluation.loading import up_to
from spacy_crfae.features.gazetteer import Gazetteer
from spacy_crfae.model.layer import get_extractor, get_lexicon
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer, entities_of, score_docs

_RUNNERS_UP = "crfae_runners_up"


def explain(component: CRFAEEntityRecognizer, nlp: Language, text: str, floor: float) -> str:
    """Runners-up are listed down to a probability of `floor`."""
    component.candidates_key, component.candidates_threshold = _RUNNERS_UP, floor
    doc = nlp(text)
    others = sorted(doc.spans[_RUNNERS_UP], key=lambda span: -(span._.crfae_score or 0))
    (prepared,) = up_to(component, nlp, [text])
    parts = _listing("Entity", list(entities_of(component, doc))), _listing("Runner-up", others)
    return "\n\n".join([*parts, _words(component, prepared)])


def _listing(kind: str, spans: list[Span]) -> str:
    if not spans:
        return f"{kind}: none"
    rows = [
        (
            " ".join(span.text.split()),
            span.label_,
            "set by another component"
            if span._.crfae_score is None
            else f"{span._.crfae_score:.3f}",
        )
        for span in spans
    ]
    return _table(rows, (kind, "Label", "Probability"))


def _words(component: CRFAEEntityRecognizer, doc: Doc) -> str:
    scores = score_docs(component, [doc])
    assert scores, "the text has words"
    batch, visible = scores.prepared.batch, scores.prepared.tokens.visible
    order = np.flatnonzero(batch.is_scored)[np.argsort(batch.sources[batch.is_scored])]
    lexicon, tables = get_lexicon(component.model), get_extractor(component.model).tables
    has_vector = np.abs(lexicon.look_up(batch.words, vocab=doc.vocab).vectors).sum(axis=1) > 0
    columns = {
        "Word": [doc[i].text for i in visible.tolist()],
        "Vector": ["yes" if found else "no" for found in has_vector[batch.word_numbers[order]]],
    }
    words, starts = columns["Word"], scores.prepared.constraints[0].starts
    for name, gazetteer in tables.items():
        if isinstance(gazetteer, Gazetteer):
            is_read = name in batch.features
            # A gazetteer that is only a target is not matched at prediction.
            classes = (
                batch.features[name][order]
                if is_read
                else gazetteer.classify(words, np.arange(len(words)), starts, [])
            )
            heading = f"Gazetteer '{name}'" + ("" if is_read else " (training only)")
            columns[heading] = [("-", "several", *gazetteer.labels)[one] for one in classes]
    note = "" if len(columns) > 2 else "\nThis pipeline has no gazetteer."
    return _table(list(zip(*columns.values(), strict=True)), tuple(columns)) + note


def _table(rows: list, header: tuple[str, ...]) -> str:
    lines = table(rows, header=header, divider=True, max_col=60).strip("\n").splitlines()
    return "\n".join(line.rstrip() for line in lines)
