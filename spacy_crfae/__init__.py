"""A CRF entity recogniser for spaCy. Only the names in `__all__` are public."""

from typing import Any

__version__ = "0.2.0"
__all__ = ["CRFAEEntityRecognizer", "__version__", "pretrain", "redact", "train"]


def __getattr__(name: str) -> Any:
    # Lazy, because spaCy imports this package whenever any pipeline loads.
    if name == "CRFAEEntityRecognizer":
        from spacy_crfae.pipeline.component import CRFAEEntityRecognizer

        return CRFAEEntityRecognizer
    if name == "train":
        from spacy_crfae.libraries import require

        require("torch", to="train")
        from spacy_crfae.workflow.train import train

        return train
    if name == "pretrain":
        from spacy_crfae.libraries import require

        require("torch", to="pretrain")
        from spacy_crfae.workflow.pretraining.pretrain import pretrain

        return pretrain
    if name == "redact":
        from spacy_crfae.redaction.redactor import redact

        return redact
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
