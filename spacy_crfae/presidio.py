"""An engine for Presidio, which finds the entities that `spacy_crfae.redact` would hide."""

from typing import Any

from presidio_analyzer.nlp_engine import NerModelConfiguration, NlpArtifacts, SpacyNlpEngine
from spacy.tokens import Doc, Span

from spacy_crfae.evaluation.loading import find_component
from spacy_crfae.pipeline.token_probabilities import stored_probabilities
from spacy_crfae.redaction.findings import RULE_LABELS
from spacy_crfae.redaction.redactor import Redactor

__all__ = ["CrfaeEngine"]

_SCORES = "crfae_presidio_scores"


class CrfaeEngine(SpacyNlpEngine):
    """An entity's score is the highest probability that any word of it, or a recurrence, has."""

    def __init__(
        self,
        models: list[dict[str, str]] | None = None,
        ner_model_configuration: NerModelConfiguration | None = None,
    ) -> None:
        if ner_model_configuration is None:
            usual = NerModelConfiguration().model_to_presidio_entity_mapping or {}
            # spaCy's pipelines give streets and buildings this label.
            mapping = {**usual, "FAC": "LOCATION"}
            ner_model_configuration = NerModelConfiguration(
                model_to_presidio_entity_mapping=mapping
            )
        ready = [{"lang_code": "en", "model_name": "en_crfae_core"}]
        super().__init__(models or ready, ner_model_configuration)
        self._redactors: dict[str, Redactor] = {}

    def load(self) -> None:
        super().load()
        pipelines: Any = self.nlp
        for language, nlp in pipelines.items():
            find_component(nlp).token_probabilities = True
            # Presidio has rules of its own.
            self._redactors[language] = redactor = Redactor(nlp, leave=RULE_LABELS)
            mapping = self.ner_model_configuration.model_to_presidio_entity_mapping or {}
            redactor.labels = [one for one in redactor.labels if one in mapping] or redactor.labels

    def _doc_to_nlp_artifact(self, doc: Doc, language: str) -> NlpArtifacts:
        # Presidio looks for context words, such as "phone", among the lemmas.
        for token in doc:
            token.lemma_ = token.lemma_ or token.lower_
        stored: Any = stored_probabilities(doc)
        others = [entity for entity in doc.ents if entity._.crfae_score is None]
        found = self._redactors[language].found_in(doc.text, stored[1], others, None)
        spans, scores = list[Any](), []
        for start, end, label, score, _ in found.hidden:
            for piece in found.layout.pieces(start, end):
                first, last = map(found.layout.in_text, piece)
                spans.append(doc.char_span(first, last, label, alignment_mode="expand"))
                scores.append(score)
        doc.spans[_SCORES] = spans
        doc.spans[_SCORES].attrs["scores"] = scores
        return super()._doc_to_nlp_artifact(doc, language)

    def _get_entities(self, doc: Doc) -> list[Span]:
        return list(doc.spans[_SCORES])

    def _get_scores_for_entities(self, doc: Doc) -> list[float]:
        return doc.spans[_SCORES].attrs["scores"]
