"""A new network that starts from a trained one's weights, though their sizes and labels differ.

Each axis of an array is a row of named parts, such as a feature's columns. What both networks
have of a part is copied. Whatever is new starts with no effect on what was copied.
"""

from dataclasses import dataclass, replace

import numpy as np

from spacy_crfae import tags
from spacy_crfae.inference.packed import within
from spacy_crfae.model.weights import WORD_ENCODER, Weights
from spacy_crfae.settings import encoded_word_width, feature_key

Axis = dict[str, int]  # the size of each part, in order
_WORDS = "encoder.embed.words.weight"


@dataclass(frozen=True, kw_only=True)
class Correspondence:
    """How the new network's inputs and labels relate to the base's."""

    # [new width, base's width]: this turns a new word vector into the base's.
    vector_map: np.ndarray | None
    # These give the base's row for each new row of the word embedding, and of a feature's values.
    word_rows: np.ndarray | None
    feature_rows: dict[str, np.ndarray]
    has_same_context: bool
    # [new labels, base's labels], with rows that sum to 1, or None if the base has no labels
    label_mixes: np.ndarray | None


def grafted(new: Weights, base: Weights, links: Correspondence) -> Weights:
    """`new` has random weights, which stay wherever the base has none to give."""
    arrays = {name: array.copy() for name, array in new.arrays.items()}
    shared = _graft_embeddings(arrays, new, base, links)
    inputs = _inputs(new), _only(shared | {"encoded"}, _inputs(base))
    _graft_lstm(arrays, new, base, "encoder.bilstm", inputs, links.vector_map)
    _graft_upper_layers(arrays, new, base)
    if new.settings.word_encoder_width:
        _graft_word_encoder(arrays, new, base, inputs, links.vector_map)
    _graft_targets(arrays, new, base, links.feature_rows)
    encodings = _encoding(new), _encoding(base)
    if new.settings.pooling_width and base.settings.pooling_width:
        _graft_pooling(arrays, new, base)
    reads_alike = list(inputs[0].items()) == list(inputs[1].items()) and _is_identity(links)
    if new.settings.similarity == base.settings.similarity and reads_alike:
        _copy_all(arrays, base, "encoder.similarity.")
    else:
        encodings = encodings[0], _only({"forward", "backward", "pooling"}, encodings[1])
    for chain in range(len(new.sizes.chain_labels)):
        if links.label_mixes is None:  # random scores would only undo what the encoder has learnt
            arrays[f"chains.{chain}.weight"][:] = 0
            continue
        # A depth that the base lacks starts as its deepest, which finds innermost entities too.
        source = min(chain, len(base.sizes.chain_labels) - 1)
        if new.sizes.repeats_innermost and not base.sizes.repeats_innermost:
            source = 0
        _graft_chain(arrays, base, (chain, source), encodings, links.label_mixes)
    return replace(new, arrays=arrays)


def _graft_embeddings(
    arrays: dict[str, np.ndarray], new: Weights, base: Weights, links: Correspondence
) -> set[str]:
    """Return the parts of the input that mean the same to both networks."""
    shared = {"context"} if links.has_same_context else set()
    if links.vector_map is not None:
        shared.add("word")
    if links.word_rows is not None and _is_identity(links):
        rows = base.arrays[_WORDS][links.word_rows]
        is_alike = new.sizes.vector_width == base.sizes.vector_width
        if is_alike and rows.shape == arrays[_WORDS].shape:
            arrays[_WORDS] = rows
            shared.add("word")
    spelling = "char_width", "char_filters", "char_relu"
    if all(getattr(new.settings, name) == getattr(base.settings, name) for name in spelling):
        _copy_all(arrays, base, "encoder.embed.characters.")
        shared.add("spelling")
    for name, rows in links.feature_rows.items():
        key = f"encoder.embed.features.{feature_key(name)}.weight"
        if (
            key in arrays
            and key in base.arrays
            and arrays[key].shape[1] == base.arrays[key].shape[1]
        ):
            arrays[key] = base.arrays[key][rows]
            shared.add(feature_key(name))
    return shared


def _graft_lstm(
    arrays: dict[str, np.ndarray],
    new: Weights,
    base: Weights,
    layer: str,
    inputs: tuple[Axis, Axis],
    vector_map: np.ndarray | None = None,
) -> None:
    widths = new.settings.width, base.settings.width
    gates = dict.fromkeys("ifgo", widths[0]), dict.fromkeys("ifgo", widths[1])
    # A new embedding starts at zero. Were its columns zero too, neither could ever learn.
    silent = {feature_key(name) for name, shape in new.sizes.inputs.items() if shape.width}
    silent |= set() if new.sizes.vector_width else {"word"}
    for direction in ("l0", "l0_reverse"):
        ih, hh, *biases = (
            f"{layer}.lstm.{kind}_{direction}"
            for kind in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        source, columns = _for_new_vectors(base.arrays[ih], inputs, vector_map)
        _copy_matrix(arrays[ih], source, gates, columns, silent=silent)
        _copy_matrix(arrays[hh], base.arrays[hh], gates, ({"h": widths[0]}, {"h": widths[1]}))
        for name in biases:
            _copy_vector(arrays[name], base.arrays[name], gates)


def _graft_upper_layers(arrays: dict[str, np.ndarray], new: Weights, base: Weights) -> None:
    for i in range(new.settings.depth - 1):
        layer = f"encoder.upper_layers.{i}"
        if i < base.settings.depth - 1:
            _graft_lstm(arrays, new, base, layer, (_states(new), _states(base)))
            continue
        for array in within(arrays, f"{layer}.lstm").values():
            np.split(array, 4)[2][:] = 0  # with no candidate, the cells stay empty


def _graft_word_encoder(
    arrays: dict[str, np.ndarray],
    new: Weights,
    base: Weights,
    inputs: tuple[Axis, Axis],
    vector_map: np.ndarray | None,
) -> None:
    ours, theirs = within(arrays, WORD_ENCODER), within(base.arrays, WORD_ENCODER)
    if not theirs:
        ours["to_states.weight"][:] = ours["to_states.bias"][:] = 0
        return
    embedded, old_embedded = (dict(list(axis.items())[:2]) for axis in inputs)
    units = {"units": new.settings.word_encoder_width}, {"units": base.settings.word_encoder_width}
    encoded = {"encoded": inputs[0]["encoded"]}, {"encoded": inputs[1]["encoded"]}
    source, columns = _for_new_vectors(
        theirs["hidden.weight"], (embedded, old_embedded), vector_map
    )
    silent = set() if new.sizes.vector_width else {"word"}
    _copy_matrix(ours["hidden.weight"], source, units, columns, silent=silent)
    _copy_vector(ours["hidden.bias"], theirs["hidden.bias"], units)
    for name, rows in {"to_input": encoded, "to_states": (_states(new), _states(base))}.items():
        _copy_matrix(ours[f"{name}.weight"], theirs[f"{name}.weight"], rows, units)
        _copy_vector(ours[f"{name}.bias"], theirs[f"{name}.bias"], rows)


def _graft_targets(
    arrays: dict[str, np.ndarray], new: Weights, base: Weights, rows_of: dict[str, np.ndarray]
) -> None:
    for name in new.sizes.targets.keys() & base.sizes.targets.keys() & rows_of.keys():
        if (name in new.settings.from_context) != (name in base.settings.from_context):
            continue
        head, rows = f"reconstruction.heads.{feature_key(name)}", rows_of[name]
        columns = _states(new), _states(base)
        if new.sizes.targets[name].is_dense:
            columns[0]["pooling"] = new.settings.pooling_width
            columns[1]["pooling"] = base.settings.pooling_width
        values, source = {"values": len(rows)}, base.arrays[f"{head}.weight"][rows]
        _copy_matrix(arrays[f"{head}.weight"], source, (values, values), columns)
        arrays[f"{head}.bias"] = base.arrays[f"{head}.bias"][rows]


def _for_new_vectors(
    source: np.ndarray, columns: tuple[Axis, Axis], vector_map: np.ndarray | None
) -> tuple[np.ndarray, tuple[Axis, Axis]]:
    """A matrix whose first columns read the base's word vectors, made to read the new ones."""
    if vector_map is None:
        return source, columns
    of_vectors, rest = np.split(source, [vector_map.shape[1]], axis=1)
    widened = columns[0], columns[1] | {"word": len(vector_map)}
    return np.hstack([of_vectors @ vector_map.T, rest]), widened


def _graft_pooling(arrays: dict[str, np.ndarray], new: Weights, base: Weights) -> None:
    for layer, parts in {"weigh": "fb", "hidden": "fbFB"}.items():  # own states, then the pooled
        weight, bias = (f"encoder.pooling.{layer}.{name}" for name in ("weight", "bias"))
        rows = {"units": len(arrays[bias])}, {"units": len(base.arrays[bias])}
        columns = (
            dict.fromkeys(parts, new.settings.width),
            dict.fromkeys(parts, base.settings.width),
        )
        _copy_matrix(arrays[weight], base.arrays[weight], rows, columns)
        _copy_vector(arrays[bias], base.arrays[bias], rows)


def _graft_chain(
    arrays: dict[str, np.ndarray],
    base: Weights,
    chains: tuple[int, int],
    encodings: tuple[Axis, Axis],
    label_mixes: np.ndarray,
) -> None:
    mixes = np.pad(np.kron(label_mixes, np.eye(tags.TAGS_PER_LABEL)), 1).astype(np.float32)
    mixes[0, 0] = mixes[-1, -1] = 1  # O, and a segment's edge
    weight, bias, moves = (f"chains.{chains[0]}.{name}" for name in ("weight", "bias", "moves"))
    old = within(base.arrays, f"chains.{chains[1]}")
    arrays[moves] = mixes @ old["moves"] @ mixes.T
    arrays[bias] = mixes[:-1, :-1] @ old["bias"]
    rows = {"tags": len(arrays[bias])}
    _copy_matrix(arrays[weight], mixes[:-1, :-1] @ old["weight"], (rows, rows), encodings)


def _inputs(weights: Weights) -> Axis:
    settings, sizes = weights.settings, weights.sizes
    return {
        "word": sizes.vector_width or settings.word_width,
        "spelling": settings.char_filters,
        "encoded": encoded_word_width(settings),
        **{feature_key(name): one.width or one.n_values for name, one in sizes.inputs.items()},
        "context": sizes.context_width,
    }


def _states(weights: Weights) -> Axis:
    return dict.fromkeys(["forward", "backward"], weights.settings.width)


def _encoding(weights: Weights) -> Axis:
    settings = weights.settings
    return {
        **_states(weights),
        "pooling": settings.pooling_width,
        "similarity": settings.similarity.filters if settings.similarity else 0,
    }


def _is_identity(links: Correspondence) -> bool:
    matrix = links.vector_map
    return matrix is None or np.array_equal(matrix, np.eye(len(matrix)))


def _only(shared: set[str], axis: Axis) -> Axis:
    """Rename the other parts, so that nothing is copied from them."""
    return {name if name in shared or not size else f"-{name}": size for name, size in axis.items()}


def _copy_all(arrays: dict[str, np.ndarray], base: Weights, prefix: str) -> None:
    arrays.update(
        {name: one.copy() for name, one in base.arrays.items() if name.startswith(prefix)}
    )


def _copy_vector(target: np.ndarray, source: np.ndarray, axes: tuple[Axis, Axis]) -> None:
    new, old = _common(*axes)
    target[new] = source[old]


def _copy_matrix(
    target: np.ndarray,
    source: np.ndarray,
    rows: tuple[Axis, Axis],
    columns: tuple[Axis, Axis],
    silent: set[str] | None = None,
) -> None:
    (new_rows, old_rows), (new_columns, old_columns) = _common(*rows), _common(*columns)
    heard = _common(columns[0], {k: n for k, n in columns[0].items() if k not in (silent or ())})[0]
    target[np.ix_(new_rows, heard)] = 0
    target[np.ix_(new_rows, new_columns)] = source[np.ix_(old_rows, old_columns)]


def _common(new: Axis, old: Axis) -> tuple[np.ndarray, np.ndarray]:
    """The places, along each axis, of what the two have in common."""
    sizes = {name: min(size, old[name]) for name, size in new.items() if name in old}

    def places(axis: Axis) -> np.ndarray:
        firsts = dict(zip(axis, np.cumsum([0, *axis.values()]), strict=False))
        found = [firsts[name] + i for name, size in sizes.items() for i in range(size)]
        return np.array(found, dtype=np.int64)

    return places(new), places(old)
