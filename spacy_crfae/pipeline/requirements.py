"""What a packaged pipeline asks pip for."""

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from spacy.language import Language
from thinc.api import Model

from spacy_crfae import __version__
from spacy_crfae.model.layer import encoders

FULL, SLIM = "spacy-crfae", "spacy-crfae-slim"


def declare_requirement(nlp: Language, model: Model) -> None:
    """Left to itself, `spacy package` would shut out later releases, and miss the extra."""
    extras = {"transformers"} if encoders(model) else set()
    nlp.meta["requirements"] = requiring(FULL, nlp.meta.get("requirements") or [], extras)


def requiring(distribution: str, requirements: list[str], extras: set[str]) -> list[str]:
    """The requirements with that one of our distributions, and never the other."""
    others = []
    for line in requirements:
        if canonicalize_name((requirement := Requirement(line)).name) in (FULL, SLIM):
            extras = extras | requirement.extras
        else:
            others.append(line)
    listed = f"[{','.join(sorted(extras))}]" if extras else ""
    return [*others, f"{distribution}{listed}>={__version__}"]
