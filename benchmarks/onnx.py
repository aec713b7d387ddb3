"""Run a pipeline's network in ONNX Runtime, in float32 and int8, beside our kernels.

It needs the `test` extra, an idle machine, and a model with no SAC or tok2vec. Ours is
timed from a cold cache, and looks up vectors, reads characters and pools. ONNX Runtime is handed
the embedded tokens, sorted and padded at its best batch size, and does only the LSTM and the
products after it. "Product" and "recurrence" are those two kernels alone.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper, save
from onnxruntime.quantization import quantize_dynamic

from benchmarks._results import write_study
from spacy_crfae.batch import first_indices
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.evaluation.loading import batches_for, find_component, load_pipeline
from spacy_crfae.inference.network import CpuScorer
from spacy_crfae.inference.packed import Affine, Arrays, Recurrence, within
from spacy_crfae.model.layer import get_lexicon, get_shim
from spacy_crfae.pipeline.component import score_docs

ROUNDS = 5
BATCH_SIZES = (8, 32, 128)


def main(model: str, data: Path) -> None:
    onnxruntime.disable_telemetry_events()
    nlp = load_pipeline(model)
    component = find_component(nlp)
    docs = [make_example(nlp, doc).predicted for doc in read_docs(data, nlp)]
    scored = filter(
        None, (score_docs(component, some) for some in batches_for(component, nlp, docs))
    )
    chunks = [chunk for scores in scored for chunk in scores.prepared.batch.chunks()]
    weights, lengths = (
        get_shim(component.model).weights,
        np.concatenate([c.lengths for c in chunks]),
    )
    look_up = partial(get_lexicon(component.model).look_up, vocab=nlp.vocab)
    lstm, rng = within(weights.arrays, "encoder.bilstm.lstm"), np.random.default_rng(0)
    # Times do not depend on the values, so the tokens' embeddings are random.
    inputs = rng.normal(0, 0.5, (lengths.sum(), lstm["weight_ih_l0"].shape[1])).astype(np.float32)
    head = _head(weights.arrays, 2 * weights.settings.width)
    narrow = lstm | {name: one[:, :1] for name, one in lstm.items() if "weight_ih" in name}
    states = rng.normal(0, 0.3, (2048, head.shape[1])).astype(np.float32)
    figures: dict[str, dict[str, int]] = {"network": {}, "recurrence": {}, "product": {}}
    for int8 in (False, True):
        ours, theirs = (f"{name}_{'int8' if int8 else 'float32'}" for name in ("ours", "onnx"))

        def network(int8: bool = int8) -> None:
            scorer = CpuScorer(
                weights.arrays, settings=weights.settings, sizes=weights.sizes, int8=int8
            )
            for chunk in chunks:
                scorer(chunk, look_up, None)

        recurrence = Recurrence(lstm, int8=int8)
        table = Affine(recurrence.input_weights, recurrence.bias).padded(inputs[:5000])
        lookups = [
            ([(table, rng.integers(len(table), size=c.lengths.sum()))], c.lengths) for c in chunks
        ]
        figures["network"][ours] = _rate(network, len(inputs))
        figures["network"][theirs] = _best_rate(_session(lstm, head, int8=int8), inputs, lengths)
        figures["recurrence"][ours] = _rate(partial(_call_each, recurrence, lookups), len(inputs))
        figures["recurrence"][theirs] = _best_rate(
            _session(narrow, None, int8=int8), inputs[:, :1], lengths
        )
        product = partial(_session(None, head, int8=int8).run, None, {"states": states})
        figures["product"][ours] = _rate(partial(Affine(head, int8=int8), states), len(states))
        figures["product"][theirs] = _rate(product, len(states))
    _check_same_lstm(lstm, inputs[: lengths[0]])
    write_study(f"speed/onnx-{Path(model).parent.name or model}", figures)


def _head(arrays: Arrays, width: int) -> np.ndarray:
    """[outputs, width]: all that reads the LSTM's states."""
    parts = [arrays["chains.0.weight"][:, :width]]
    if "encoder.pooling.hidden.weight" in arrays:
        parts += [
            *np.hsplit(arrays["encoder.pooling.hidden.weight"], 2),
            arrays["encoder.pooling.weigh.weight"],
        ]
    return np.vstack(parts)


def _session(lstm: Arrays | None, head: np.ndarray | None, *, int8: bool) -> Any:
    nodes, constants, inputs = [], {}, {"states": TensorProto.FLOAT}
    if lstm:

        def gates(name: str) -> np.ndarray:
            """Both directions, with the gates in ONNX's order."""
            both = np.stack([lstm[f"{name}_l0"], lstm[f"{name}_l0_reverse"]])
            return np.concatenate([np.split(both, 4, axis=1)[i] for i in (0, 3, 1, 2)], axis=1)

        constants = {"W": gates("weight_ih"), "R": gates("weight_hh")}
        constants |= {"B": np.hstack([gates("bias_ih"), gates("bias_hh")])}
        settings: Any = {"direction": "bidirectional", "hidden_size": constants["R"].shape[2]}
        nodes.append(helper.make_node("LSTM", ["X", *constants, "lengths"], ["Y"], **settings))
        inputs = {"X": TensorProto.FLOAT, "lengths": TensorProto.INT32}
    if lstm and head is not None:
        constants["shape"] = np.array([-1, head.shape[1]])
        nodes.append(helper.make_node("Transpose", ["Y"], ["by_token"], perm=[0, 2, 1, 3]))
        nodes.append(helper.make_node("Reshape", ["by_token", "shape"], ["states"]))
    if head is not None:
        constants["head"] = head.T.copy()
        nodes.append(helper.make_node("MatMul", ["states", "head"], ["scores"]))
    graph = helper.make_graph(
        nodes,
        "network",
        [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
        [helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, None)],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "network.onnx")
        save(
            helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8),
            path,
        )
        if int8:
            quantize_dynamic(path, path)
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _best_rate(session: Any, inputs: np.ndarray, lengths: np.ndarray) -> int:
    rates = []
    for size in BATCH_SIZES:
        order, firsts, feeds = np.argsort(-lengths), first_indices(lengths), []
        for some in np.split(order, range(size, len(order), size)):
            tokens = (firsts[some] + np.arange(lengths[some[0]])[:, None]).clip(max=len(inputs) - 1)
            feeds.append({"X": inputs[tokens], "lengths": lengths[some].astype(np.int32)})
        calls = [(None, feed) for feed in feeds]
        rates.append(_rate(partial(_call_each, session.run, calls), len(inputs)))
    return max(rates)


def _check_same_lstm(lstm: Arrays, inputs: np.ndarray) -> None:
    recurrence, lengths = Recurrence(lstm), np.array([len(inputs)])
    table = Affine(recurrence.input_weights, recurrence.bias).padded(inputs)
    feed = {"X": inputs[:, None], "lengths": lengths.astype(np.int32)}
    (theirs,) = _session(lstm, None, int8=False).run(None, feed)
    ours = recurrence([(table, np.arange(len(inputs)))], lengths)
    np.testing.assert_allclose(ours, theirs.reshape(ours.shape), atol=1e-4)


def _call_each(function: Callable, calls: list[Any]) -> None:
    for arguments in calls:
        function(*arguments)


def _rate(run: Callable[[], Any], tokens: int) -> int:
    seconds = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - started)
    return round(tokens / statistics.median(seconds))
