"""What is public. A change here needs its upgrade step in CHANGELOG.md."""

import inspect
from importlib.metadata import distribution

import pytest
import spacy

import spacy_crfae

FEATURE = "role weight width from_context precomputed"
REGISTERED = {
    ("architectures", "BiLSTMCRF"): "width depth word_encoder_width forget_bias word_width "
    "word_dropout fine_tune_vectors "
    "recase char_width char_filters char_relu char_dropout max_characters locked_dropout "
    "edge_transitions pooling_width tok2vec",
    ("architectures", "CRFAE"): "base features loss",
    ("architectures", "SAC"): "base variant weight filters tag_width position_width",
    ("architectures", "Transformer"): "name layers window fine_tune learn_rate_scale",
    ("misc", "AttributeFeature"): f"{FEATURE} min_count attr",
    ("misc", "ExtensionFeature"): f"{FEATURE} min_count name",
    ("misc", "FunctionFeature"): f"{FEATURE} min_count function",
    ("misc", "GapFeature"): f"{FEATURE} min_count",
    ("misc", "GazetteerFeature"): f"{FEATURE} builtin lists patterns match_weight dropout",
    ("misc", "StatesFeature"): f"{FEATURE} encoder layers dimensions capital_weight",
    ("readers", "Corpus"): "path format word_column tag_column labels encoding strict limit "
    "max_length retokenize gold_sentences augmenter map_labels raw_text nested annotates reviewed "
    "keep_no_mask",
    ("callbacks", "DecayPerEpoch"): "factor every",
    ("callbacks", "Finish"): "",
    ("tokenizers", "Tokenizer"): "",
    ("optimizers", "SGD"): "learn_rate momentum grad_clip L2 use_averages",
}


def test_python_names():
    assert spacy_crfae.__all__ == [
        "CRFAEEntityRecognizer",
        "__version__",
        "pretrain",
        "redact",
        "train",
    ]
    assert type(spacy.blank("en").add_pipe("crfae_ner")) is spacy_crfae.CRFAEEntityRecognizer
    assert spacy_crfae.__version__ == distribution("spacy-crfae").version
    assert not hasattr(spacy_crfae, "Batch")


def test_factory_settings():
    meta = spacy.blank("en").get_factory_meta("crfae_ner")
    assert meta.default_config == {
        "model": {
            "@architectures": "spacy-crfae.CRFAE.v1",
            "base": {"@architectures": "spacy-crfae.BiLSTMCRF.v1"},
        },
        "overwrite": False,
        "threshold": 0.0,
        "entity_bonus": 0.0,
        "candidates_key": None,
        "candidates_threshold": 0.01,
        "incorrect_spans_key": None,
        "join_sentences": 0.25,
        "mixed_precision": False,
        "vary_case": 0.15,
        "head_rate_scale": 1.0,
        "soft_spans_key": None,
        "nested": False,
        "spans_key": "sc",
        "precision": "float32",
        "threads": 1,
        "token_probabilities": False,
        "scorer": {"@scorers": "spacy.ner_scorer.v1"},
    }
    ner = spacy.blank("en").get_factory_meta("ner")
    assert meta.default_score_weights == ner.default_score_weights
    assert meta.assigns == [*ner.assigns, "span._.crfae_score"]


def test_component_methods_and_properties():
    members = {
        name: " ".join(list(inspect.signature(member).parameters)[1:]) if callable(member) else None
        for name, member in vars(spacy_crfae.CRFAEEntityRecognizer).items()
        if not name.startswith("_")
    }
    assert members == {
        **dict.fromkeys(["labels", "label_data", "features", "temperature", "is_resizable"]),
        **dict.fromkeys(["reads_markup", "guarantee"]),
        "add_label": "label",
        "add_gazetteer_entries": "patterns feature",
        "initialize": "get_examples nlp labels vectors vector_width vector_rows vectors_mb base",
        "pipe": "stream batch_size",
        "predict": "docs",
        "set_annotations": "docs scores",
        "update": "examples drop sgd losses",
        "rehearse": "examples drop sgd losses",
        "score": "examples kwargs",
        "to_bytes": "exclude",
        "from_bytes": "bytes_data exclude",
        "to_disk": "path exclude",
        "from_disk": "path exclude",
    }


def test_registered_names():
    entry_points = distribution("spacy-crfae").entry_points
    assert {(point.group.partition("_")[2], point.name) for point in entry_points} == {
        ("factories", "crfae_ner"),
        ("cli", "crfae"),
        *((group, f"spacy-crfae.{name}.v1") for group, name in REGISTERED),
    }


@pytest.mark.parametrize(("group", "name"), REGISTERED)
def test_registered_name_resolves_with_its_keyword_arguments(group, name):
    parameters = inspect.signature(spacy.registry.get(group, f"spacy-crfae.{name}.v1")).parameters
    assert list(parameters) == REGISTERED[group, name].split()
    assert all(parameter.kind is parameter.KEYWORD_ONLY for parameter in parameters.values())
