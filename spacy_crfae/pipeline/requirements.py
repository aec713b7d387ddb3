"""What a packaged pipeline asks pip for."""

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from spacy.language import Language
from thinc.api import Model

from spacy_crfae import __version__

_PACKAGE = "spacy-crfae"


def declare_requirement(nlp: Language, model: Model) -> None:
    """Left to itself, `spacy package` would shut out later releases, and miss the extra."""
    has_transformer = any(layer.name == "crfae_transformer" for layer in model.walk())
    extras, others = {"transformers"} if has_transformer else set(), []
    for line in nlp.meta.get("requirements") or []:
        if canonicalize_name((requirement := Requirement(line)).name) == _PACKAGE:
            extras |= requirement.extras
        else:
            others.append(line)
    listed = f"[{','.join(sorted(extras))}]" if extras else ""
    nlp.meta["requirements"] = [*others, f"{_PACKAGE}{listed}>={__version__}"]
