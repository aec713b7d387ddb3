import pickle
from pathlib import Path

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoConfig, AutoModel, BertModel, PreTrainedTokenizerFast

from spacy_crfae.errors import InputError
from spacy_crfae.nn import precision
from spacy_crfae.pipeline.component import score_docs
from spacy_crfae.transformer import layer
from spacy_crfae.transformer.architecture import build_transformer
from spacy_crfae.transformer.encode import encode_words
from spacy_crfae.workflow.presets import load_preset

STARTER = Path(__file__).parents[2] / "assets" / "starter"
NO_PIECE = "\N{ALERT}"


@pytest.fixture(scope="module")
def frozen(tiny_encoder):
    return build_transformer(name=tiny_encoder).initialize(X=[doc("some words to measure", "by")])


def doc(*texts):
    return spacy.blank("xx")(" ".join(texts))


def trained(tiny_encoder, folder, gpu=-1, **settings):
    config, _ = load_preset("transformer")
    base = config["components"]["crfae_ner"]["model"]["base"]["base"]
    base["width"] = 8
    base["tok2vec"].update(name=tiny_encoder, **settings)
    for split in ("train", "dev"):
        config["corpora"][split].update(path=str(STARTER / f"{split}.conll"), limit=2)
    config["training"].update(max_steps=4, eval_frequency=2)
    return train(init_nlp(config, use_gpu=gpu), folder, use_gpu=gpu)[0]


def test_a_word_is_the_mean_of_its_pieces_in_the_summed_layers(frozen):
    parts = frozen.shims[0].parts
    assert frozen.attrs["layers"] == [2, 3, 4]
    assert len(parts.transformer.encoder.layer) == 4
    with torch.no_grad():
        ids = torch.tensor([parts.tokenizer("ab c def")["input_ids"]])
        states = parts.transformer(input_ids=ids, output_hidden_states=True).hidden_states
        texts = [["ab", "c", "def"], ["abcd", "efg"], ["a"]]
        found = encode_words(parts.tokenizer, parts.transformer, texts, layers=[2, 4], window=400)
    summed = (states[2] + states[4])[0]
    expected = torch.stack([summed[1:3].mean(0), summed[3], summed[4:7].mean(0)])
    torch.testing.assert_close(found[:3], expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    ("kind", "settings"), [("modernbert", {}), ("longformer", {"attention_window": [8] * 6})]
)
def test_an_encoder_with_settings_for_each_layer_is_cut_saved_and_loaded(kind, settings, tmp_path):
    pieces = ["<pad>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    backend = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>").save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2, "pad_token_id": 0}
    config = AutoConfig.for_model(kind, vocab_size=300, num_hidden_layers=6, **sizes, **settings)
    AutoModel.from_config(config).save_pretrained(tmp_path)
    first = build_transformer(name=str(tmp_path)).initialize(X=[doc("some words")])
    loaded = build_transformer().from_bytes(first.to_bytes())
    text = [doc("Ada went to Oslo")]
    np.testing.assert_allclose(loaded.predict(text), first.predict(text), atol=1e-5)
    tokenizer = loaded.shims[0].parts.tokenizer
    assert tokenizer(["a", "b"], is_split_into_words=True).tokens() == ["Ġ", "a", "Ġ", "b"]


def test_every_word_of_a_long_document_gets_a_vector(frozen):
    (rows,) = frozen.predict([doc(*["abc de"] * 100, "x" * 10_000, "[SEP] end")])
    assert np.isfinite(rows).all()
    assert rows.any(axis=1).all()


def test_whitespace_and_words_with_no_piece_get_zeros_and_change_nothing(frozen):
    texts = [["ab", "cd"], [], ["ab", "\n", NO_PIECE, "cd"], [" "], [NO_PIECE]]
    plain, empty, gappy, *blank = frozen.predict([Doc(doc().vocab, t) for t in texts])
    np.testing.assert_allclose(gappy[[0, 3]], plain, atol=0.02)
    assert not np.concatenate([gappy[1:3], *blank]).any()
    assert empty.shape == (0, 8)
    assert not frozen.attrs["memory"].vectors


def test_a_frozen_encoder_reads_each_text_once_and_reloads(tiny_encoder, tmp_path, monkeypatch):
    read = []

    def recording(tokenizer, encoder, texts, **settings):
        read.extend(texts)
        return encode_words(tokenizer, encoder, texts, **settings)

    monkeypatch.setattr(layer, "encode_words", recording)
    nlp = trained(tiny_encoder, tmp_path)
    # Initialising samples the two training texts and one of its own.
    assert len(read) == 3 + 2 + 2
    text = "Ida Berg met Tom Ng in Oslo, then Lima."
    expected = score_docs(nlp.get_pipe("crfae_ner"), [nlp(text)]).chains
    nlp.to_disk(tmp_path / "saved")
    loaded = spacy.load(tmp_path / "saved")
    for copy in (loaded, pickle.loads(pickle.dumps(loaded))):
        scores = score_docs(copy.get_pipe("crfae_ner"), [copy(text)]).chains
        np.testing.assert_allclose(scores, expected, atol=1e-5)


@pytest.mark.parametrize("gpu", [-1, pytest.param(0, marks=pytest.mark.gpu)])
def test_only_fine_tuning_moves_the_encoder_and_at_its_own_rate(tiny_encoder, tmp_path, gpu):
    def movement(**settings):
        if gpu >= 0:
            spacy.require_gpu(gpu)
        try:
            model = trained(tiny_encoder, tmp_path, gpu, **settings).get_pipe("crfae_ner").model
        finally:
            spacy.require_cpu()
        weights = model.get_ref("tok2vec").shims[0].parts.transformer.get_input_embeddings().weight
        return (
            (weights.cpu() - BertModel.from_pretrained(tiny_encoder).get_input_embeddings().weight)
            .abs()
            .max()
            .item()
        )

    assert movement(fine_tune=False) == 0
    slow, fast = (movement(fine_tune=True, learn_rate_scale=scale) for scale in (0.1, 1.0))
    assert fast / slow == pytest.approx(10, rel=0.1)


@pytest.mark.parametrize("fine_tune", [False, True])
def test_mixed_precision_rounds_the_encoder_on_a_cpu_with_bfloat16(
    tiny_encoder, fine_tune, monkeypatch
):
    nlp = spacy.blank("xx")
    tok2vec = {"@architectures": "spacy-crfae.Transformer.v1", "name": tiny_encoder}
    model = {
        "@architectures": "spacy-crfae.BiLSTMCRF.v1",
        "width": 8,
        "tok2vec": {**tok2vec, "fine_tune": fine_tune},
    }
    component = nlp.add_pipe("crfae_ner", config={"model": model})
    text = "Ida Berg met Tom Ng in Oslo and then in Lima and then in Rome"
    examples = [Example.from_dict(nlp.make_doc(text), {"entities": [(0, 8, "PER")]})]
    optimizer = nlp.initialize(lambda: examples)
    encoder = component.model.get_ref("tok2vec").shims[0].parts.transformer
    kinds = set()
    encoder.encoder.layer[0].output.dense.register_forward_hook(lambda *io: kinds.add(io[2].dtype))

    def scores(*, mixed, native):
        monkeypatch.setattr(precision, "_has_bfloat16", lambda: native)
        component.mixed_precision = mixed
        return np.concatenate(score_docs(component, [nlp.make_doc(text)]).chains)

    plain = scores(mixed=False, native=True)
    np.testing.assert_array_equal(scores(mixed=True, native=False), plain)
    assert kinds == {torch.float32}
    kinds.clear()
    np.testing.assert_allclose(scores(mixed=True, native=True), plain, atol=0.02)
    assert nlp.update(examples, sgd=optimizer)["crfae_ner"] > 0
    assert kinds == {torch.bfloat16}


def test_bad_settings_name_their_cause(tiny_encoder, tmp_path):
    with pytest.raises(InputError, match="has 6 layers"):
        build_transformer(name=tiny_encoder, layers=[7]).initialize()
    with pytest.raises(InputError, match="cannot be used"):
        build_transformer(name=str(tmp_path)).initialize()
    with pytest.raises(InputError, match="numbers from 1"):
        build_transformer(layers=[])
