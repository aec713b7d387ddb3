"""Every `spacy` command imports this package, so commands import their work lazily."""

from spacy_crfae.cli import (  # noqa: F401  (each adds its command to `app`)
    annotate,
    audit,
    benchmark,
    calibrate,
    check,
    config,
    convert,
    distill,
    evaluate,
    experiment,
    explain,
    package,
    pretrain,
    redact,
    report,
    score,
    suggest,
    teach,
    train,
    vectors,
)
from spacy_crfae.cli.group import app

__all__ = ["app"]
