"""Training: a torch network built from the weights, its steps, averages and recovery."""

from contextlib import ExitStack

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, Optimizer, torch2xp, xp2torch
from torch import Tensor

from spacy_crfae.batch import Batch
from spacy_crfae.features.kinds import GazetteerFeature, StatesFeature
from spacy_crfae.features.lexicon import N_CHARACTERS
from spacy_crfae.features.tokens import Tokens
from spacy_crfae.model.layer import (
    contextual_vectors,
    get_extractor,
    get_lexicon,
    get_shim,
    has_frozen_encoder,
)
from spacy_crfae.model.shim import NetworkShim
from spacy_crfae.model.weights import Weights
from spacy_crfae.nn.linear import bfloat16_products
from spacy_crfae.nn.network import Network
from spacy_crfae.nn.precision import gpu_precision, lstm_precision
from spacy_crfae.settings import FeatureShape, Sizes
from spacy_crfae.training.loss import Targets, loss_terms, stream_of
from spacy_crfae.training.step import Stepper
from spacy_crfae.training.threads import one_thread

_MAX_AVERAGE_DECAY = 0.9999


def initialize_model(model: Model, sample: list[Doc], *, chain_labels: tuple[int, ...]) -> None:
    """Give the model random weights. Its extractor and its lexicon must have been fitted."""
    shim, extractor, lexicon = get_shim(model), get_extractor(model), get_lexicon(model)
    context_width = 0
    for tok2vec in model.layers:
        tok2vec.initialize(X=sample or None)
        context_width = tok2vec.get_dim("nO")
    features = {
        name: FeatureShape(
            n_values=len(extractor.tables[name]),
            role=feature.role,
            weight=feature.weight,
            width=feature.width,
            match_weight=feature.match_weight if isinstance(feature, GazetteerFeature) else 1.0,
            is_dense=isinstance(feature, StatesFeature),
        )
        for name, feature in extractor.features(training=True).items()
    }
    sizes = Sizes(
        chain_labels=chain_labels,
        n_characters=N_CHARACTERS,
        n_words=len(lexicon.words or ()),
        vector_width=lexicon.vectors.width if lexicon.vectors else 0,
        context_width=context_width,
        features=features,
        repeats_innermost=True,
    )
    arrays = Network(settings=shim.settings, sizes=sizes).to_arrays()
    shim.set_weights(Weights(settings=shim.settings, sizes=sizes, arrays=arrays))


def backpropagate(
    model: Model, tokens: Tokens, batch: Batch, targets: list[Targets], *, mixed: bool
) -> float:
    """Add the batch's gradient to those that wait for a step, and return its loss."""
    trainer = get_trainer(get_shim(model))
    network, device = trainer.network, trainer.network.device
    words = get_lexicon(model).look_up(batch.words, vocab=tokens.docs[0].vocab)
    with gpu_precision(device, mixed=mixed):
        rows, backprop_context = contextual_vectors(model, tokens, is_train=True, mixed=mixed)
        context = None
        if rows is not None:
            context = xp2torch(rows).to(device).requires_grad_(not has_frozen_encoder(model))
        dropout = model.attrs["dropout_rate"]
        with one_thread(), bfloat16_products(enabled=mixed):
            output = network(batch, words, context, dropout=dropout, reconstruct=True)
            terms = loss_terms(network, output, targets, stream_of(targets))
    loss = torch.stack([term.float() for term in terms.values()]).sum()
    if not np.isfinite(value := loss.item()):
        get_shim(model).drop_caches()
        raise trainer.abandon_step(_explain(terms, words.vectors, context))
    with lstm_precision(device, mixed=mixed), one_thread(), bfloat16_products(enabled=mixed):
        loss.backward()
    trainer.pending_segments += len(targets[0].lengths)
    if context is not None and context.grad is not None:
        backprop_context(torch2xp(context.grad))
    return value


def get_trainer(shim: NetworkShim) -> "Trainer":
    if shim.trainer is None:
        weights = shim.weights
        network = Network.from_arrays(weights.arrays, settings=shim.settings, sizes=weights.sizes)
        shim.trainer = Trainer(network.to(shim.device), shim.id)
        shim.drop_caches()
    return shim.trainer


class Trainer:
    def __init__(self, network: Network, shim_id: int) -> None:
        self.network = network
        self._shim_id = shim_id  # with an array's name, the key of its average in the optimiser
        self.pending_segments = 0  # how many the accumulated gradient is summed over
        self._stepper: Stepper | None = None
        self._before_last_step: list[Tensor] = []

    def stepper(self, optimizer: Optimizer) -> Stepper:
        if self._stepper is None or self._stepper.settings is not optimizer:
            self._stepper = Stepper(list(self.network.parameters()), optimizer)
        return self._stepper

    @property
    def optimizer(self) -> Optimizer | None:
        """The one that took the last step."""
        return self._stepper.settings if self._stepper else None

    @one_thread()
    def step(
        self,
        optimizer: Optimizer,
        rate_scale: float,
        head_scale: float,
        label_scales: dict[int, float],
    ) -> None:
        if not self.pending_segments:
            return
        stepper = self.stepper(optimizer)
        # New memory for each copy would cost more than a short sentence's whole gradient.
        self._before_last_step = self._before_last_step or list(
            map(torch.empty_like, stepper.parameters)
        )
        torch._foreach_copy_(self._before_last_step, [one.detach() for one in stepper.parameters])
        try:
            with ExitStack() as scaled:
                for scorer in self.network.scorers:
                    scaled.enter_context(scorer.scaling_changes(head_scale, label_scales))
                stepper.step(gradient_scale=1 / self.pending_segments, rate_scale=rate_scale)
        except FloatingPointError as error:
            raise self.abandon_step(str(error)) from None
        self.pending_segments = 0
        if optimizer.averages is not None:
            self._update_averages(optimizer.averages, optimizer.nr_update)

    @torch.no_grad()
    def abandon_step(self, cause: str) -> FloatingPointError:
        """Go back to the last weights that gave a finite loss, and return the error to raise."""
        for parameter, old in zip(self.network.parameters(), self._before_last_step, strict=False):
            parameter.copy_(old)
        if self._stepper is not None:
            # The averages include the bad step, and spaCy saves its last checkpoint from them.
            for name, _ in self.network.named_parameters():
                self._stepper.settings.nr_update.pop((self._shim_id, name), None)
                (self._stepper.settings.averages or {}).pop((self._shim_id, name), None)
        self.network.zero_grad()
        self.pending_segments, self._stepper, self._before_last_step = 0, None, []
        return FloatingPointError(
            f"crfae_ner stopped training because {cause}. It keeps the last weights that gave a "
            "finite loss. A lower learning rate, or gradient clipping, usually helps."
        )

    def _update_averages(self, averages: dict, counts: dict) -> None:
        # Thinc's own rule, so that `use_averages` means the same for every component.
        for name, parameter in self.network.named_parameters():
            key = (self._shim_id, name)
            counts[key] += 1
            if key not in averages or averages[key].shape != parameter.shape:
                averages[key] = parameter.detach().clone()
            decay = min((1 + counts[key]) / (10 + counts[key]), _MAX_AVERAGE_DECAY)
            averages[key].lerp_(parameter.detach(), 1 - decay)


def _explain(terms: dict[str, Tensor], vectors: np.ndarray, context: Tensor | None) -> str:
    if not np.isfinite(vectors).all():
        return "the word vectors hold NaN or infinity, so the loss is not finite"
    if context is not None and not context.isfinite().all():
        return "its tok2vec layer gave NaN or infinity, so the loss is not finite"
    names = [name for name, term in terms.items() if not term.float().isfinite()] or ["total"]
    return f"the weights diverged, so the {' and '.join(names)} loss is not finite"
