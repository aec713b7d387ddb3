"""The pipeline component."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate
from typing_extensions import Self
from wasabi import msg

from spacy_crfae.coverage import comparable
from spacy_crfae.errors import InputError
from spacy_crfae.features.gazetteer import Gazetteer, plain_entry
from spacy_crfae.features.gazetteer_sources import pattern_entry
from spacy_crfae.features.views import read_tokens
from spacy_crfae.libraries import require
from spacy_crfae.model.layer import get_extractor, get_lexicon, get_shim, has_listener
from spacy_crfae.nesting import NESTED_KEY, all_entities
from spacy_crfae.pipeline import fitting, spans, storage
from spacy_crfae.pipeline.base import Base
from spacy_crfae.pipeline.credits import credit_start
from spacy_crfae.pipeline.decode import Prediction, decode, decode_tokens
from spacy_crfae.pipeline.gold import GoldSettings
from spacy_crfae.pipeline.guarantee import Guarantee
from spacy_crfae.pipeline.learning import Learner
from spacy_crfae.pipeline.migration import upgrade_config
from spacy_crfae.pipeline.prepare import Prepared, prepare
from spacy_crfae.pipeline.requirements import declare_requirement
from spacy_crfae.pipeline.score import Scores, score
from spacy_crfae.pipeline.threads import Stages, pipe_on_threads
from spacy_crfae.pipeline.token_probabilities import TokenProbabilities, store_probabilities
from spacy_crfae.pipeline.trained_on import TrainedOn, is_ready_pipeline
from spacy_crfae.pipeline.upstream import Upstream
from spacy_crfae.text.retokenizing import cut_tokens

_MAX_BONUS = 100


class CRFAEEntityRecognizer(TrainablePipe):
    """Finds entities with a BiLSTM-CNN-CRF. docs/reference.md explains the arguments."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "crfae_ner",
        *,
        nlp: Language | None = None,
        overwrite: bool = False,
        threshold: float = 0.0,
        entity_bonus: float = 0.0,
        candidates_key: str | None = None,
        candidates_threshold: float = 0.01,
        incorrect_spans_key: str | None = None,
        join_sentences: float = 0.25,
        mixed_precision: bool = False,
        vary_case: float = 0.15,
        head_rate_scale: float = 1.0,
        soft_spans_key: str | None = None,
        nested: bool = False,
        spans_key: str = NESTED_KEY,
        precision: str = "float32",
        threads: int = 1,
        token_probabilities: bool = False,
        scorer: Callable | None = get_ner_prf,
    ) -> None:
        shares = {"threshold": threshold, "join_sentences": join_sentences, "vary_case": vary_case}
        for setting, value in shares.items():
            if not 0 <= value <= 1:
                raise InputError(f"`{setting}` must be from 0 to 1; got {value}.")
        if not 0 < candidates_threshold <= 1:
            raise InputError("`candidates_threshold` must be above 0, and at most 1.")
        if not 0 <= entity_bonus <= _MAX_BONUS:
            raise InputError(f"`entity_bonus` must be from 0 to {_MAX_BONUS}; got {entity_bonus}.")
        if nested and spans_key == candidates_key:
            raise InputError("`spans_key` and `candidates_key` must name different span groups.")
        if precision not in ("float32", "int8"):
            raise InputError(f'`precision` must be "float32" or "int8"; got {precision!r}.')
        if threads < 1:
            raise InputError(f"`threads` must be 1 or more; got {threads}.")
        if not head_rate_scale > 0:
            raise InputError(f"`head_rate_scale` must be above 0; got {head_rate_scale}.")
        get_shim(model).head_rate_scale = head_rate_scale  # or refuses another's architecture
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {"labels": [], "temperature": 1.0, "reads_markup": True}
        self.scorer = scorer
        self.overwrite = overwrite
        self.threshold = threshold
        self.entity_bonus = entity_bonus
        self.candidates_key = candidates_key
        self.candidates_threshold = candidates_threshold
        self.incorrect_spans_key = incorrect_spans_key
        self.join_sentences = join_sentences
        self.mixed_precision = mixed_precision
        self.vary_case = vary_case
        self.soft_spans_key = soft_spans_key
        self.nested = nested
        self.spans_key = spans_key
        self.precision = precision
        self.threads = threads
        self.token_probabilities = token_probabilities
        self._upstream = Upstream(nlp, self)
        self._learner = Learner(model)
        self._rehearsal_model: Model | None = None  # which spaCy sets

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the features in use."""
        return tuple(get_extractor(self.model).tables)

    @property
    def temperature(self) -> float:
        """Divides all path scores before probabilities are taken. It is saved with the weights."""
        return self.cfg["temperature"]

    @temperature.setter
    def temperature(self, value: float) -> None:
        if not 0 < value < np.inf:
            raise InputError(f"The temperature must be above 0; got {value}.")
        if value != self.temperature:
            self.guarantee = None
        self.cfg["temperature"] = float(value)

    @property
    def guarantee(self) -> Guarantee | None:
        """The recall that `redact` is calibrated for. Whatever changes the scores removes it."""
        return Guarantee(**self.cfg["guarantee"]) if "guarantee" in self.cfg else None

    @guarantee.setter
    def guarantee(self, value: Guarantee | None) -> None:
        self.cfg.pop("guarantee", None)
        self.cfg.update({"guarantee": asdict(value)} if value else {})

    @property
    def reads_markup(self) -> bool:
        """Whether it hides markup and reads one spelling. It is saved with the weights."""
        return self.cfg["reads_markup"]

    @reads_markup.setter
    def reads_markup(self, value: bool) -> None:
        if bool(value) != self.reads_markup:
            self.guarantee = None
        self.cfg["reads_markup"] = bool(value)

    @property
    def is_resizable(self) -> bool:
        return True

    def add_label(self, label: str) -> int:
        """Return 1 if the label is new. A trained component predicts as before until updated."""
        if not isinstance(label, str) or not label:
            raise InputError(f"A label must be a string that is not empty; got {label!r}.")
        if label in self.labels:
            return 0
        self.cfg["labels"].append(label)
        self.guarantee = None
        self.vocab.strings.add(label)
        get_shim(self.model).add_label()
        return 1

    def add_gazetteer_entries(
        self, patterns: Iterable[dict[str, Any]], *, feature: str | None = None
    ) -> None:
        """Add `entity_ruler` patterns to a gazetteer, named by `feature` if there are several."""
        extractor = get_extractor(self.model)
        gazetteers = {
            name: table
            for name, table in extractor.tables.items()
            if isinstance(table, Gazetteer) and name in extractor.features(training=False)
        }
        if feature is None and len(gazetteers) == 1:
            (feature,) = gazetteers
        if feature not in gazetteers:
            raise InputError(
                f"`feature` must name a gazetteer that is an input. These are: {list(gazetteers)}."
            )
        entries, self.guarantee = map(pattern_entry, patterns), None
        extractor.tables[feature] = gazetteers[feature].with_entries(
            map(plain_entry, entries) if self.reads_markup else entries
        )

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
        vectors: str | Path | None = None,
        vector_width: int | None = None,
        vector_rows: int | None = None,
        vectors_mb: float | None = None,
        base: str | Path | None = None,
    ) -> None:
        """Fit the tables, and start from random weights or from those of the pipeline `base`."""
        require("torch", to="train crfae_ner")
        from spacy_crfae.training.trainer import initialize_model

        validate_get_examples(get_examples, "CRFAEEntityRecognizer.initialize")
        if isinstance(labels, str):
            raise InputError(f"`labels` must be a list, such as [{labels!r}].")
        trained = None if base is None else Base(base)
        limits = {"width": vector_width, "max_rows": vector_rows, "megabytes": vectors_mb}
        table = fitting.choose_vectors(vectors, trained.vectors if trained else None, **limits)
        if nlp is not None:
            self._upstream = Upstream(nlp, self)
        # A corpus with raw text repeats its annotated examples.
        examples = list({id(example): example for example in get_examples()}.values())
        docs = [example.predicted for example in examples]
        docs = read_tokens(docs, reads_markup=self.reads_markup, refines=True).docs
        entities = [entities_of(self, example.reference) for example in examples]
        found = {span.label_ for some in entities for span in some}
        fitting.refuse_unread_groups(
            [example.reference for example in examples],
            key=self.spans_key if self.nested else None,
            ignored={self.incorrect_spans_key, self.soft_spans_key},
        )
        self.cfg["temperature"] = trained.temperature if trained else 1.0
        self._learner = Learner(self.model, trained.trained_on if trained else TrainedOn())
        self._rehearsal_model = self.guarantee = None
        for label in [*(labels or []), *sorted(found)]:
            self.add_label(label)
        extractor, lexicon = get_extractor(self.model), get_lexicon(self.model)
        fitting.fit(
            extractor,
            lexicon,
            self._upstream,
            docs,
            vocab=self.vocab,
            vectors=table,
            is_streamed=nlp is not None
            and nlp.config.interpolate()["training"]["max_epochs"] == -1,
            base=trained.model if trained else None,
            states=self._learner.states,
        )
        sample = [doc for doc in docs if len(doc)][:10]
        n_chains = fitting.count_chains(entities) if self.nested else 1
        if trained:
            trained.lend_encoder(self.model)
            trained.lend_shape(self.model, self._config())
        initialize_model(self.model, sample, chain_labels=(len(self.labels),) * n_chains)
        if trained:
            trained.graft(self.model, self.labels, entities)
        msg.info(f"{self.name} uses {fitting.describe(extractor, lexicon)}")
        if nlp is not None:
            self._upgrade_config()
            credit_start(nlp, base=base, vectors=vectors)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        # A GPU, and the library behind a tok2vec layer, have threads of their own.
        if self.threads == 1 or self.model.layers or get_shim(self.model).device != "cpu":
            return super().pipe(stream, batch_size=batch_size)
        stages = Stages(
            prepare=partial(_prepare, self, overwrite=self.overwrite, refines=True),
            score=partial(_score, self),
            finish=lambda docs, scores: self.set_annotations(docs, self._decode(docs, scores)),
            on_error=partial(self.get_error_handler(), self.name, self),
        )
        if getattr(self.predict, "__func__", None) is not CRFAEEntityRecognizer.predict:
            # A subclass's own must not be passed over.
            stages = stages._replace(prepare=list, score=self.predict, finish=self.set_annotations)
        return pipe_on_threads(stages, stream, batch_size=batch_size, threads=self.threads)

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        docs = list(docs)
        return self._decode(docs, score_docs(self, docs, refines=True))

    def _decode(self, docs: list[Doc], scores: Scores | None) -> list[Prediction]:
        predictions = [Prediction() for _ in docs] if scores is None else self._spans(scores)
        if not self.token_probabilities:
            return predictions
        pairs = zip(predictions, _token_probabilities(self, scores, len(docs)), strict=True)
        return [prediction._replace(tokens=rows) for prediction, rows in pairs]

    def _spans(self, scores: Scores) -> list[Prediction]:
        return decode(
            scores,
            temperature=self.temperature,
            entity_bonus=self.entity_bonus,
            threshold=self.threshold,
            drops_doubtful_inner=True,
            candidate_floor=self.candidates_threshold if self.candidates_key else None,
        )

    def set_annotations(self, docs: Iterable[Doc], scores: list[Prediction]) -> None:
        docs, labels = list(docs), self.labels
        for doc, prediction in zip(docs, scores, strict=True):
            if prediction.cuts:
                cut_tokens(doc, prediction.cuts)
            if prediction.tokens is not None:
                store_probabilities(doc, prediction.tokens, labels)
        entities = [prediction.entities for prediction in scores]
        spans.set_entities(docs, entities, labels, overwrite=self.overwrite)
        if self.nested:
            for doc, prediction in zip(docs, scores, strict=True):
                spans.set_group(doc, prediction.inner, labels, key=self.spans_key)
        if key := self.candidates_key:
            for doc, prediction in zip(docs, scores, strict=True):
                spans.set_candidates(doc, prediction.candidates, labels, key=key)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        validate_examples(examples, "CRFAEEntityRecognizer.update")
        losses = self._learn(examples, drop, losses)
        if sgd:
            self.finish_update(sgd)
        return losses

    def rehearse(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Train towards what the model found at `nlp.resume_training()`, or at the first call."""
        examples = list(examples)
        validate_examples(examples, "CRFAEEntityRecognizer.rehearse")
        if self._rehearsal_model is None or not get_shim(self._rehearsal_model).has_weights:
            self._rehearsal_model = copy.deepcopy(self.model)
        losses = self._learn(examples, drop, losses, earlier=self._rehearsal_model)
        if sgd:
            self.finish_update(self._learner.optimizer_behind(sgd))
        return losses

    def _learn(
        self,
        examples: list[Example],
        drop: float,
        losses: dict[str, float] | None,
        earlier: Model | None = None,
    ) -> dict[str, float]:
        settings = GoldSettings(
            spans_key=self.spans_key if self.nested else None,
            n_chains=_count_chains(self),
            repeats_innermost=get_shim(self.model).weights.sizes.repeats_innermost,
            incorrect_spans_key=self.incorrect_spans_key,
            soft_spans_key=self.soft_spans_key,
            join_sentences=self.join_sentences,
            vary_case=0.0 if has_listener(self.model) else self.vary_case,
            reads_markup=self.reads_markup,
        )
        self.guarantee = None
        set_dropout_rate(self.model, drop)
        loss = self._learner.backpropagate(
            examples,
            self._upstream,
            labels=self.labels,
            settings=settings,
            mixed=self.mixed_precision,
            earlier=earlier,
        )
        losses = {} if losses is None else losses
        losses[self.name] = losses.get(self.name, 0.0) + loss
        return losses

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """With `nested`, this adds the scores that `spancat` gives, such as `spans_sc_f`."""
        examples = [comparable(example.predicted, example.reference) for example in examples]
        if not self.nested:
            return super().score(examples, **kwargs)
        return super().score(
            examples, **{"spans_key": self.spans_key, **kwargs}
        ) | Scorer.score_spans(
            examples,
            f"spans_{self.spans_key}",
            getter=lambda doc, _: entities_of(self, doc),
            has_annotation=lambda doc: self.spans_key in doc.spans or doc.has_annotation("ENT_IOB"),
            allow_overlap=True,
        )

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return storage.to_bytes(self._saved(), exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        storage.from_bytes(bytes_data, self._saved(), exclude)
        return self._after_loading()

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        storage.to_disk(Path(path), self._saved(), exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        storage.from_disk(Path(path), self._saved(), exclude)
        return self._after_loading()

    def _saved(self) -> storage.Saved:
        return storage.Saved(self.cfg, self.model, self._learner.trained_on)

    def _upgrade_config(self) -> None:
        upgrade_config(self._config())

    def _config(self) -> dict[str, Any]:
        """The block that the host will save, which may be changed in place."""
        if (host := self._upstream.host) is not None and self.name in host.component_names:
            return host.get_pipe_config(self.name)
        return {}

    def _after_loading(self) -> Self:
        for label in self.labels:
            self.vocab.strings.add(label)
        self._upstream.forget()
        get_shim(self.model).drop_caches()
        self._upgrade_config()
        if (host := self._upstream.host) is not None:  # whose meta is now the saved one
            declare_requirement(host, self.model)
            self._learner.trained_on.is_complete |= is_ready_pipeline(host)
        return self


def score_docs(
    component: CRFAEEntityRecognizer,
    docs: list[Doc],
    *,
    overwrite: bool | None = None,
    refines: bool = False,
) -> Scores | None:
    """Take Docs through the first two stages, or give None if they have no visible token.

    The scores are for the Docs' own tokens, unless `refines` lets glued ones be cut and asides be
    moved. `decode` undoes that, and `Tokens.origins` says where each token came from.
    """
    overwrite = component.overwrite if overwrite is None else overwrite
    return _score(component, _prepare(component, docs, overwrite=overwrite, refines=refines))


def token_probabilities_of(
    component: CRFAEEntityRecognizer, docs: list[Doc]
) -> list[TokenProbabilities]:
    """Leave the Docs as they are, and take no notice of their entities."""
    scores = score_docs(component, docs, overwrite=True, refines=True)
    return _token_probabilities(component, scores, len(docs))


def _token_probabilities(
    component: CRFAEEntityRecognizer, scores: Scores | None, n_docs: int
) -> list[TokenProbabilities]:
    if scores is None:
        return [TokenProbabilities.of_nothing(len(component.labels))] * n_docs
    return decode_tokens(scores, component.temperature)


def _prepare(
    component: CRFAEEntityRecognizer, docs: list[Doc], *, overwrite: bool, refines: bool
) -> Prepared | None:
    return prepare(
        docs,
        get_extractor(component.model),
        component._upstream,
        labels=component.labels,
        overwrite=overwrite,
        reads_markup=component.reads_markup,
        refines=refines,
        n_chains=_count_chains(component),
    )


def _score(component: CRFAEEntityRecognizer, prepared: Prepared | None) -> Scores | None:
    if prepared is None:
        return None
    int8 = component.precision == "int8"
    return score(prepared, component.model, mixed=component.mixed_precision, int8=int8)


def trained_on(component: CRFAEEntityRecognizer) -> TrainedOn:
    return component._learner.trained_on


def entities_of(component: CRFAEEntityRecognizer, doc: Doc) -> Sequence[Span]:
    return all_entities(doc, nested=component.nested, key=component.spans_key)


def _count_chains(component: CRFAEEntityRecognizer) -> int:
    """With `nested` switched off, a nested model uses only the chain of outermost entities."""
    return len(get_shim(component.model).weights.sizes.chain_labels) if component.nested else 1
