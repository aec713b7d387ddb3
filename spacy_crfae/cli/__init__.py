"""Every `spacy` command imports this package, so commands import their work lazily."""

from spacy_crfae.cli import check, convert
from spacy_crfae.cli.group import app

__all__ = ["app", "check", "convert"]
