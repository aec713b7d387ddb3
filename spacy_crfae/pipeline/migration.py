"""What earlier formats saved, as it is today: the weights of format 1, and the config of 2."""

import re
from typing import Any

import srsly

from spacy_crfae.settings import feature_key


def upgrade_config(component_config: dict[str, Any]) -> None:
    component_config.pop("self_training_from", None)


def upgrade_model(saved: dict[str, Any], feature_names: list[str]) -> dict[str, Any]:
    """`saved` is from Thinc's `Model.to_dict`. Format 1 knew a feature only by its column."""
    weights = srsly.msgpack_loads(saved["shims"][0][0])
    if weights is None or "tensors" not in weights:
        return saved
    sizes = weights["sizes"]
    sizes["chain_labels"] = [sizes.pop("n_labels")]
    sizes["features"] = dict(zip(feature_names, sizes["features"], strict=True))
    arrays = {_new_name(name, feature_names): array for name, array in weights["tensors"].items()}
    saved["shims"][0][0] = srsly.msgpack_dumps({"sizes": sizes, "arrays": arrays})
    return saved


def _new_name(old: str, feature_names: list[str]) -> str:
    name = re.sub(
        r"^(embed\.features|reconstruction\.heads)\.(\d+)",
        lambda match: f"{match[1]}.{feature_key(feature_names[int(match[2])])}",
        old,
    )
    if name.startswith("scorer."):
        return name.replace("scorer", "chains.0", 1)
    return name if name.startswith("reconstruction.") else f"encoder.{name}"
