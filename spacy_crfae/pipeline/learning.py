"""One batch of examples, from their Docs to the gradient that waits for a step."""

from dataclasses import dataclass, field, replace

from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, Model, Optimizer

from spacy_crfae.features.precomputed import targets_of
from spacy_crfae.libraries import require
from spacy_crfae.model.layer import get_extractor, get_shim, has_listener
from spacy_crfae.pipeline.decode import tempered_chains
from spacy_crfae.pipeline.gold import GoldReader, GoldSettings
from spacy_crfae.pipeline.prepare import is_annotated, prepare_examples
from spacy_crfae.pipeline.score import score
from spacy_crfae.pipeline.states import StateReader
from spacy_crfae.pipeline.trained_on import TrainedOn
from spacy_crfae.pipeline.upstream import Upstream


@dataclass
class Learner:
    """What a component keeps from one batch to the next."""

    model: Model
    trained_on: TrainedOn = field(default_factory=TrainedOn)
    states: StateReader = field(default_factory=StateReader)
    _gold: GoldReader = field(default_factory=GoldReader)

    def backpropagate(
        self,
        examples: list[Example],
        upstream: Upstream,
        *,
        labels: tuple[str, ...],
        settings: GoldSettings,
        mixed: bool,
        earlier: Model | None = None,
    ) -> float:
        """Return the loss. With `earlier`, that model's reading stands in for any annotation."""
        require("torch", to="train crfae_ner")
        from spacy_crfae.training.loss import Targets
        from spacy_crfae.training.trainer import backpropagate, get_trainer

        get_trainer(get_shim(self.model))  # or says that `initialize` comes first
        extractor = get_extractor(self.model)
        if earlier is None:
            annotated = [example for example in examples if is_annotated(example.reference)]
            self.trained_on.add(example.reference for example in annotated)
            targets = [f for f in extractor.features(training=True).values() if f.role != "input"]
            if all(target.precomputed for target in targets) and not has_listener(self.model):
                # Nothing could be learnt from the others.
                examples = [eg for eg in examples if is_annotated(eg.y) or targets_of(eg.x)]
        else:
            settings = replace(settings, vary_case=0.0)
            blanks = (Doc(eg.x.vocab, [token.text for token in eg.x]) for eg in examples)
            examples = [Example(eg.x, blank) for eg, blank in zip(examples, blanks, strict=True)]
        prepared = prepare_examples(
            examples, self._gold, extractor, upstream, self.states, labels=labels, settings=settings
        )
        if prepared is None:
            return 0.0
        soft = [known.soft_targets(len(labels)) for known in prepared.constraints]
        if earlier is not None:
            while (shim := get_shim(earlier)).weights.sizes.chain_labels[0] < len(labels):
                shim.add_label()
            soft = [chain.marginals for chain in tempered_chains(score(prepared, earlier), 1.0)]
        by_chain = [
            Targets(allowed=allowed, lengths=prepared.lengths, incorrect=known.incorrect, soft=own)
            for known, allowed, own in zip(prepared.constraints, prepared.masks, soft, strict=True)
        ]
        return backpropagate(self.model, prepared.tokens, prepared.batch, by_chain, mixed=mixed)

    def optimizer_behind(self, stand_in: Optimizer) -> Optimizer:
        """`nlp.rehearse` passes a function that has only the rate and betas of its optimiser."""
        if isinstance(stand_in, Optimizer):
            return stand_in
        trainer = get_shim(self.model).trainer
        return trainer.optimizer or Adam(stand_in.learn_rate, beta1=stand_in.b1, beta2=stand_in.b2)
