"""The parts of a saved component, as bytes. None of them is a pickle.

cfg      JSON: the format number, the labels in tag order, the temperature, whether markup is
         read, any guarantee of recall, and the checksum of each other part
tables   MessagePack: feature values, gazetteers, and the host vectors' fingerprint
model    Thinc's MessagePack: sizes and named arrays
vectors  NumPy .npz: the component's own table, or empty
.trained_on  MessagePack: digests of the training sentences. It may be missing, and the dot keeps
         it out of what `spacy package` builds
"""

import hashlib
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from thinc.api import Model

from spacy_crfae.atomic import atomic_output
from spacy_crfae.errors import InputError
from spacy_crfae.model.layer import get_extractor, get_lexicon, get_shim
from spacy_crfae.pipeline.guarantee import Guarantee
from spacy_crfae.pipeline.migration import upgrade_model
from spacy_crfae.pipeline.trained_on import TrainedOn
from spacy_crfae.vectors import files
from spacy_crfae.vectors.table import VectorTable

FORMAT = 3
TRAINED_ON = ".trained_on"
_PARTS = ("cfg", "tables", "model", "vectors")


class Saved(NamedTuple):
    """What a component saves. Loading changes each of them in place."""

    cfg: dict[str, Any]
    model: Model
    trained_on: TrainedOn


def to_bytes(saved: Saved, exclude: Iterable[str]) -> bytes:
    return srsly.msgpack_dumps(_dump(saved, set(exclude)))


def to_disk(folder: Path, saved: Saved, exclude: Iterable[str]) -> None:
    """No file is replaced until all are written, and other files in the folder are left alone."""
    with ExitStack() as drafts:
        for part, data in _dump(saved, set(exclude)).items():
            drafts.enter_context(atomic_output(folder / part)).write_bytes(data)


def from_bytes(data: bytes, saved: Saved, exclude: Iterable[str]) -> None:
    with _explained("The serialised crfae_ner"):
        parts = {TRAINED_ON: None, **srsly.msgpack_loads(data)}
    _load(lambda part: parts[part], "The serialised crfae_ner", saved, set(exclude))


def from_disk(folder: Path, saved: Saved, exclude: Iterable[str]) -> None:
    def fetch(part: str) -> bytes | None:
        is_absent = part == TRAINED_ON and not (folder / part).exists()
        return None if is_absent else (folder / part).read_bytes()

    _load(fetch, str(folder), saved, set(exclude))


def _dump(saved: Saved, excluded: set[str]) -> dict[str, bytes]:
    cfg, model, trained_on = saved
    lexicon = get_lexicon(model)
    table = lexicon.vectors if isinstance(lexicon.vectors, VectorTable) else None
    tables = get_extractor(model).to_dict() | lexicon.to_dict()
    parts = {"tables": srsly.msgpack_dumps(tables), "model": model.to_bytes()}
    checksums = {part: _checksum(value) for part, value in {**parts, "vectors": table}.items()}
    described = {"format": FORMAT, **cfg, "checksums": checksums}
    parts["cfg"] = srsly.json_dumps(described, indent=2).encode()
    parts["vectors"] = files.to_bytes(table) if table and "vectors" not in excluded else b""
    parts[TRAINED_ON] = trained_on.to_bytes()
    return {part: parts[part] for part in (*_PARTS, TRAINED_ON) if part not in excluded}


def _load(fetch: Callable[[str], Any], source: str, into: Saved, excluded: set[str]) -> None:
    cfg, model, trained_on = into
    extractor, lexicon = get_extractor(model), get_lexicon(model)
    # Every part is checked before any is used, so that a refusal leaves the component as it was.
    parts: dict[str, Any] = {}
    checksums: dict[str, str] = {}
    for part in (part for part in _PARTS if part not in excluded):
        with _explained(f"{source}, part '{part}'"):
            parts[part] = fetch(part)
            if part == "cfg":
                parts[part], checksums = _parse_cfg(parts[part])
            elif part == "vectors":
                parts[part] = files.read(parts[part]) if parts[part] else None
            if part in checksums and _checksum(parts[part]) != checksums[part]:
                raise InputError(
                    "does not match its checksum in 'cfg'. One of the two is damaged or from "
                    "another model. Copy the whole folder again."
                )
    if "model" in parts:
        with _explained(f"{source}, part '{TRAINED_ON}'"):
            trained_on.from_bytes(None if TRAINED_ON in excluded else fetch(TRAINED_ON))
    if parts:
        cfg.pop("guarantee", None)
    cfg.update(parts.get("cfg", {}))
    if "tables" in parts:
        with _explained(f"{source}, part 'tables'"):
            tables = srsly.msgpack_loads(parts["tables"])
            extractor.from_dict(tables)
            lexicon.from_dict(tables)
    if "model" in parts:
        with _explained(f"{source}, part 'model'"):
            saved = srsly.msgpack_loads(parts.pop("model"))
            model.from_dict(upgrade_model(saved, list(extractor.tables)))
    lexicon.vectors = parts.get("vectors") or lexicon.vectors
    if excluded.isdisjoint(_PARTS) and (misfits := _misfits(cfg, model)):
        raise InputError(
            f"{source}: the {' and '.join(misfits)} do not fit the weights. A part is damaged "
            "or from another model, or the config has changed since training."
        )


def _checksum(part: bytes | VectorTable | None) -> str:
    if isinstance(part, VectorTable):
        return part.checksum
    return hashlib.sha256(part or b"").hexdigest()


def _parse_cfg(data: bytes) -> tuple[dict[str, Any], dict[str, str]]:
    """The component's `cfg`, and the checksums of the other parts. Format 1 has none."""
    match saved := srsly.json_loads(data):
        case {"format": int(version)} if version > FORMAT:
            raise InputError(
                f"saved in format {version}, and this version of spacy-crfae reads formats up to "
                f"{FORMAT}. Upgrade spacy-crfae."
            )
        case {"format": 1 | 2 | 3, "labels": list(labels), "temperature": int() | float() as value}:
            if all(isinstance(label, str) for label in labels) and 0 < value < math.inf:
                checked = _PARTS[1:] if saved["format"] > 1 else ()
                checksums = {part: saved["checksums"][part] for part in checked}
                # Pipelines from before this setting read every token as it is written.
                reading: Any = {"reads_markup": saved.get("reads_markup") is True}
                if "guarantee" in saved:
                    reading["guarantee"] = asdict(Guarantee(**saved["guarantee"]))
                return {"labels": labels, "temperature": float(value), **reading}, checksums
    raise ValueError("expected a format number, a list of labels and a temperature above 0")


def _misfits(cfg: dict[str, Any], model: Model) -> list[str]:
    """What disagrees with the network's sizes, and would fail obscurely or mislabel later."""
    shim, extractor, lexicon = get_shim(model), get_extractor(model), get_lexicon(model)
    if not shim.has_weights:
        return []
    sizes, features = shim.weights.sizes, extractor.features(training=True)
    fits = {
        "labels": set(sizes.chain_labels) == {len(cfg["labels"])},
        "words": sizes.n_words == len(lexicon.words or ()),
        "vectors": sizes.vector_width == (lexicon.vectors.width if lexicon.vectors else 0),
        "features": {name: (shape.n_values, shape.role) for name, shape in sizes.features.items()}
        == {name: (len(extractor.tables[name]), one.role) for name, one in features.items()},
    }
    return [name for name, does_fit in fits.items() if not does_fit]


@contextmanager
def _explained(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except OSError as error:
        raise InputError(f"{place}: cannot be read ({error.strerror}).") from error
    except Exception as error:  # JSON, MessagePack and Thinc each have errors of their own
        raise InputError(
            f"{place}: damaged, or not saved by a crfae_ner with this config "
            f"({type(error).__name__}: {error!s:.300})."
        ) from error
