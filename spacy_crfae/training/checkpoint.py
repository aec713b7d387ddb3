"""All that a training needs to go on from an evaluation as if it had never stopped."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import srsly
import torch
from spacy.language import Language
from thinc.api import Model, Optimizer, get_current_ops, get_torch_default_device
from typing_extensions import Self

from spacy_crfae.atomic import atomic_output
from spacy_crfae.errors import InputError
from spacy_crfae.training.state import dump_optimizer, restore_optimizer

FORMAT = 1


@dataclass(kw_only=True)
class Progress:
    # Each list has an item for each evaluation so far. The time includes that before any stop.
    steps: list[int] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)

    @property
    def step(self) -> int:
        """This is the step of the last evaluation, or -1 before the first."""
        return self.steps[-1] if self.steps else -1


@dataclass(frozen=True, kw_only=True)
class Checkpoint:
    progress: Progress
    # These are the raw weights by component. A saved pipeline has the averaged ones.
    weights: dict[str, bytes]
    optimizer: bytes
    random_state: dict[str, Any]
    performance: dict[str, Any]

    @classmethod
    def take(cls, nlp: Language, optimizer: Optimizer, progress: Progress) -> Self:
        frozen = nlp.config["training"]["frozen_components"]
        models = {name: getattr(pipe, "model", None) for name, pipe in nlp.pipeline}
        return cls(
            progress=progress,
            weights={
                name: model.to_bytes()
                for name, model in models.items()
                if isinstance(model, Model) and name not in frozen
            },
            optimizer=dump_optimizer(nlp, optimizer),
            random_state=_take_random_state(),
            performance=nlp.meta["performance"],
        )

    def restore(self, nlp: Language, optimizer: Optimizer) -> None:
        for name, weights in self.weights.items():
            nlp.get_pipe(name).model.from_bytes(weights)  # type: ignore[attr-defined]
        restore_optimizer(nlp, optimizer, self.optimizer)
        nlp.meta["performance"] = self.performance
        _restore_random_state(self.random_state)  # last, as building a network draws numbers

    def write(self, path: Path) -> None:
        saved = {**vars(self), "progress": vars(self.progress), "format": FORMAT}
        with atomic_output(path) as draft:
            draft.write_bytes(srsly.msgpack_dumps(saved))

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            saved = srsly.msgpack_loads(path.read_bytes())
            if saved.pop("format") == FORMAT:
                return cls(**{**saved, "progress": Progress(**saved["progress"])})
        except (AttributeError, KeyError, TypeError, ValueError):
            pass
        problem = "this checkpoint is damaged, or from another version. Delete it to start again."
        raise InputError.at(path, None, problem)


def _take_random_state() -> dict[str, Any]:
    state = {"numpy": np.random.get_state(), "cpu": torch.get_rng_state().numpy()}
    if (device := get_torch_default_device().type) != "cpu":  # "cuda", or Apple's "mps"
        state[device] = getattr(torch, device).get_rng_state().numpy()
    if (xp := get_current_ops().xp) is not np:
        # Thinc's layers draw from CuPy, whose state cannot be read. So it starts afresh from here.
        state["cupy"] = int(xp.random.randint(2**31 - 1))
        xp.random.seed(state["cupy"])
    return state


def _restore_random_state(state: dict[str, Any]) -> None:
    """The training may have moved to another kind of device."""
    np.random.set_state(tuple(state["numpy"]))
    torch.set_rng_state(torch.tensor(state["cpu"]))
    if (device := get_torch_default_device().type) != "cpu" and device in state:
        getattr(torch, device).set_rng_state(torch.tensor(state[device]))
    if (xp := get_current_ops().xp) is not np and "cupy" in state:
        xp.random.seed(state["cupy"])
