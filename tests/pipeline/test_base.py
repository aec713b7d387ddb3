"""Starting from a trained pipeline."""

import numpy as np
import pytest
import spacy

from spacy_crfae.errors import InputError
from spacy_crfae.model.layer import get_shim

from .support import (
    DRIVER,
    ROAD,
    TINY,
    build,
    crfae,
    drills,
    example,
    feature,
    found,
    initialize,
    pipe,
    scores,
    starter,
    train,
    update,
)

SHAPE = {"shape": feature("Attribute", attr="SHAPE")}
SUFFIX = {"suffix": feature("Attribute", attr="SUFFIX")}
ONE_HOT = {"a": feature("Attribute", attr="PREFIX", width=0)}


@pytest.mark.parametrize(
    "model",
    [
        crfae(SHAPE),
        crfae(SHAPE | SUFFIX | ONE_HOT, width=24, pooling_width=12),
        {"@architectures": "spacy-crfae.SAC.v1", "filters": 4, "base": crfae(SHAPE)},
        crfae(SHAPE, depth=3, word_encoder_width=9),
    ],
    ids=["the same", "larger", "with SAC", "deeper"],
)
def test_a_model_that_holds_its_base_starts_by_tagging_as_it_does(trained, saved, texts, model):
    nlp = build(model)
    initialize(nlp, starter(nlp, "train")[:60] + drills(nlp), base=saved)
    for text in texts[:4]:
        assert scores(nlp(text)) == pytest.approx(scores(trained(text)), abs=1e-4)
    assert found(nlp(ROAD)) == [("Bergen", "LOC"), ("Voss", "LOC")]


@pytest.mark.parametrize("sizes", [{}, {"width": 24, "word_encoder_width": 30, "char_filters": 3}])
def test_a_model_takes_a_deep_bases_shape_and_saves_it(texts, tmp_path, sizes):
    deep = build(crfae(SHAPE, depth=2, word_encoder_width=20))
    train(deep, drills(deep), epochs=6).to_disk(tmp_path / "base")
    nlp = build(crfae(SHAPE, **sizes))
    initialize(nlp, drills(nlp), base=tmp_path / "base")
    nlp.to_disk(tmp_path / "new")
    for text in [ROAD, *texts[:3]]:
        expected = pytest.approx(scores(deep(text)), abs=1e-4)
        assert scores(spacy.load(tmp_path / "new")(text)) == expected
    assert scores(deep(ROAD))


def test_a_new_label_starts_as_the_one_that_the_base_gives_its_entities(saved):
    nlp = build(crfae(SHAPE))
    examples = [
        example(nlp, ROAD.replace(".", " ."), "O O O O O O O U-town O U-town O O O O"),
        example(nlp, DRIVER.replace(".", " ."), "O O O B-name L-name O O O O"),
    ]
    initialize(nlp, examples, base=saved)
    assert pipe(nlp).labels == ("name", "town")
    assert found(nlp(DRIVER)) == [("Ingrid Haugland", "name")]
    assert found(nlp(ROAD)) == [("Bergen", "town"), ("Voss", "town")]


def test_what_the_base_lacks_can_still_learn_and_a_smaller_model_trains(saved):
    nlp = build(crfae(SUFFIX, width=8, char_filters=4))
    update(initialize(nlp, drills(nlp), base=saved), drills(nlp), epochs=10)
    assert (
        get_shim(pipe(nlp).model)
        .weights.arrays["encoder.embed.features.feature_suffix.weight"]
        .any()
    )
    assert found(nlp(DRIVER)) == [("Ingrid Haugland", "PER")]


def test_other_vectors_are_mapped_onto_those_of_the_base(tmp_path):
    words = sorted({*f"{ROAD} {DRIVER}".replace(".", " .").split()})
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(len(words), 4))
    rotated = vectors @ np.linalg.qr(rng.normal(size=(4, 4)))[0]
    for name, rows in {"a": vectors, "b": rotated, "few": rotated[:3]}.items():
        lines = (
            f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, rows, strict=False)
        )
        (tmp_path / name).write_text("".join(lines))
    base = build(TINY)
    train(base, drills(base), epochs=15, vectors=tmp_path / "a").to_disk(tmp_path / "base")
    for given in (None, tmp_path / "b"):
        nlp = build(TINY)
        initialize(nlp, drills(nlp), base=tmp_path / "base", vectors=given)
        assert scores(nlp(ROAD)) == pytest.approx(scores(base(ROAD)), abs=0.02)
        assert len(scores(nlp(ROAD))) == 2
    with pytest.raises(InputError, match="only 3 words in common"):
        initialize(nlp, drills(nlp), base=tmp_path / "base", vectors=tmp_path / "few")


@pytest.mark.parametrize(
    ("name", "message"), [("blank", "has no crfae_ner"), ("no", "not a pipeline")]
)
def test_a_base_must_be_one_of_ours(tmp_path, name, message):
    spacy.blank("xx").to_disk(tmp_path / "blank")
    with pytest.raises(InputError, match=message):
        initialize(nlp := build(), drills(nlp), base=tmp_path / name)
