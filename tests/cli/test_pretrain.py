import numpy as np
import pytest
import spacy

import spacy_crfae
from spacy_crfae.errors import InputError
from spacy_crfae.model.layer import get_extractor, get_shim
from spacy_crfae.workflow.pretraining import course, pretrain
from spacy_crfae.workflow.pretraining.cache import TargetCache
from spacy_crfae.workflow.pretraining.text import ShardedText

NETWORK = "components.crfae_ner.model.base"
TINY = {f"{NETWORK}.{name}": 32 for name in ("width", "word_encoder_width", "char_filters")}
STATES = "reconstruction.heads.feature_states.weight"


def weights(nlp):
    return get_shim(nlp.get_pipe("crfae_ner").model).weights.arrays


@pytest.fixture(scope="module")
def text(columns, tmp_path_factory):
    sentences = (" ".join(one.split()[::2]) for one in columns(300, seed=1).split("\n\n"))
    path = tmp_path_factory.mktemp("raw") / "text.txt"
    path.write_text("\n\n".join(sentences) + "\n\nZorvexian")
    return path


@pytest.fixture(scope="module")
def base(crfae, text, tiny_encoder):
    settings = [part for name, value in TINY.items() for part in ("--set", f"{name}={value}")]
    options = "--encoder", tiny_encoder, "--vectors", "none", "--passes", 3, *settings
    crfae("pretrain", text, "--output", output := text.with_name("base"), *options)
    return output


def test_a_base_has_every_target_and_no_word_or_path_of_its_text(base, tiny_encoder):
    nlp = spacy.load(base)
    assert nlp.get_pipe("crfae_ner").features == ("gap", "shape", "states", "tag")
    assert nlp("Tomas flew to Lima").ents == ()
    saved = b"".join(path.read_bytes() for path in base.rglob("*") if path.is_file())
    assert not any(part.encode() in saved for part in ("Zorvexian", tiny_encoder, str(base)))
    assert not (base / "unfinished-training").exists()


def test_plain_train_starts_from_it_with_no_encoder(crfae, columns, base, tmp_path, monkeypatch):
    monkeypatch.delattr("spacy_crfae.transformer.states.StateEncoder")
    (tmp_path / "a.conll").write_text(columns(60))
    crfae("train", tmp_path / "a.conll", "--base", base, "--steps", 300, "-o", tmp_path / "out")
    nlp = spacy.load(tmp_path / "out" / "model-best")
    assert [one.label_ for one in nlp("Tomas flew to Lima at 5 .").ents] == ["PER", "LOC"]
    assert nlp.get_pipe("crfae_ner").features == ("gap",)


def test_raw_text_goes_on_with_the_bases_target(crfae, columns, base, text, tiny_encoder, tmp_path):
    (data := tmp_path / "a.conll").write_text(columns(60))
    options = "--raw-text", text, "--encoder", tiny_encoder, "--steps", 4, "--refit"
    printed = crfae("train", data, "--base", base, "-o", tmp_path / "out", *options).output
    assert printed.startswith(f"Training reconstructs the states of {tiny_encoder}")
    old, new = spacy.load(base), spacy.load(tmp_path / "out" / "model-best")
    axes = [
        get_extractor(one.get_pipe("crfae_ner").model).tables["states"].axes for one in (old, new)
    ]
    assert np.array_equal(*axes)
    assert 0 < np.abs(weights(new)[STATES] - weights(old)[STATES]).max() < 0.02


def test_raw_text_without_the_extra_is_refused_first(crfae, base, text, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "spacy_crfae.libraries.is_installed", lambda name: name != "spacy_transformers"
    )
    options = "--base", base, "--raw-text", text, "-o", tmp_path / "out"
    assert "`transformers` extra" in crfae("train", tmp_path / "absent", *options, status=1).stderr


def test_a_stopped_run_resumes_exactly_and_the_loss_falls(
    text, tiny_encoder, tmp_path, monkeypatch
):
    monkeypatch.setattr(pretrain, "_CHARACTERS_A_SHARD", 2_500)
    options = {"encoder": tiny_encoder, "vectors": "none", "tagger": "none", "overrides": TINY}
    learn, losses = course.Course._learn, []

    def noting(*arguments):
        if len(losses) == stop_at:
            raise KeyboardInterrupt
        losses.append(learn(*arguments))
        return losses[-1]

    monkeypatch.setattr(course.Course, "_learn", noting)
    stop_at = None
    whole = spacy_crfae.pretrain(text, **options)
    n_shards = len(losses)
    assert n_shards > 2
    assert losses[-1] < 0.9 * losses[0]
    stop_at = n_shards + 2
    with pytest.raises(KeyboardInterrupt):
        spacy_crfae.pretrain(text, output=tmp_path, **options)
    stop_at = None
    resumed = spacy_crfae.pretrain(text, output=tmp_path, **options)
    assert losses[n_shards:] == losses[:n_shards]
    assert all(np.array_equal(one, weights(whole)[name]) for name, one in weights(resumed).items())


def test_bad_input_is_refused_before_any_work(crfae, base, text, tmp_path):
    (tmp_path / "empty.txt").write_text("\n")
    options = "--encoder", "none", "--tagger", "none", "--vectors", "none", "--output"
    for source, output, more, message in [
        (text, base, [], "already holds"),
        (text.parent, text.parent / "new", [], "is an input"),
        (tmp_path / "empty.txt", tmp_path / "a", [], "no text"),
        (text, tmp_path / "a", ["--tagger", "en_crfae_core"], "no part of speech"),
        (text, tmp_path / "a", ["--set", "no.such=1"], "cannot be used"),
    ]:
        assert message in crfae("pretrain", source, *options, output, *more, status=1).stderr
    with pytest.raises(InputError, match="a path or a list"):
        spacy_crfae.pretrain(iter(["a"]), encoder="none", tagger="none", vectors="none")


def test_every_shard_has_its_share_of_each_file(tmp_path):
    for name, count in {"a": 30, "b": 90, "c": 0}.items():
        (tmp_path / f"{name}.txt").write_text(f"{name}\n\n" * count)
    stretches = list(ShardedText(tmp_path, lang="en", encoding="utf-8").stretches(40))
    assert [(one.texts.count("a"), len(one.texts)) for one in stretches] == [(10, 40)] * 3
    assert [one.end for one in stretches] == pytest.approx([1 / 3, 2 / 3, 1])


def test_the_cache_makes_each_target_once_and_keeps_to_its_size(tmp_path):
    cache, made = TargetCache(tmp_path, gigabytes=1e-4), []

    def recall(numbers, maker="one"):
        def make(places):
            made.extend(numbers[i] for i in places)
            return [np.full(2_000, numbers[i]) for i in places]

        return [rows[0] for rows in cache.recall_or_make(maker, [[str(n)] for n in numbers], make)]

    assert [recall([1, 2, 1]), recall([2, 3]), recall([3], "other")] == [[1, 2, 1], [2, 3], [3]]
    assert made == [1, 2, 3, 3]
    for number in range(4, 60):
        recall([number])
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 2e5
    assert recall([59, 1]) == [59, 1]
    assert made[-2:] == [59, 1]
