"""`spacy_crfae.train`, which the commands call."""

import inspect
import json

import pytest
import spacy
import typer
from spacy.training import Example

import spacy_crfae
from spacy_crfae.cli import app
from spacy_crfae.errors import InputError

from ..pipeline.support import made_up_words

SMALL = {"preset": "baseline", "vectors": "none", "lang": "xx", "steps": 4}
PAIRS = [
    (f"We met {name} on day {i}.", {"entities": [(7, 10, "PER")]})
    for i in range(10)
    for name in ("Ida", "Tom")
]


def weights(nlp):
    return nlp.get_pipe("crfae_ner").model.to_bytes()


def test_every_kind_of_data_gives_the_weights_of_the_command(crfae, tmp_path):
    (tmp_path / "data.json").write_text(json.dumps(PAIRS))
    flags = [f"--{name}={value}" for name, value in SMALL.items()]
    crfae("train", tmp_path / "data.json", "-o", tmp_path / "out", *flags)
    blank = spacy.blank("xx")
    examples = [Example.from_dict(blank(text), spans) for text, spans in PAIRS]
    kinds = [str(tmp_path / "data.json"), PAIRS, examples, (one.reference for one in examples)]
    expected = weights(spacy.load(tmp_path / "out" / "model-best"))
    assert [weights(spacy_crfae.train(data, **SMALL)) == expected for data in kinds] == [True] * 4


def test_a_pipeline_in_memory_is_a_base_and_can_be_saved(tmp_path, capsys):
    first = spacy_crfae.train(PAIRS, **SMALL | {"steps": 30})
    second = spacy_crfae.train(PAIRS, base=first, steps=1)
    assert "too high" not in capsys.readouterr().err
    second.to_disk(tmp_path)
    assert "Tom" not in (tmp_path / "vocab" / "strings.json").read_text()
    assert [entity.text for entity in spacy.load(tmp_path)("We met Ida on day 99.").ents] == ["Ida"]


def test_its_keywords_are_the_options_of_the_commands():
    commands = typer.main.get_command(app).commands
    options = {one.name for name in ("train", "teach", "distill") for one in commands[name].params}
    assert set(inspect.signature(spacy_crfae.train).parameters) == options | {"teach"}


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (["Ida rows."], {}, "data, item 1: expected a Doc"),
        ([*PAIRS, ("Ida", {"entities": [(0, 9, "PER")]})], {"strict": True}, "data, item 21"),
        (iter([]), {}, "data is empty"),
        (PAIRS, {"teach": True}, "--teach needs --base"),
        (PAIRS, {"steps": 0}, "steps"),
        (PAIRS, {"config": "absent.cfg", "preset": "sac"}, "cannot be used with --config"),
    ],
)
def test_bad_input_is_named(data, options, message):
    with pytest.raises(InputError, match=message):
        spacy_crfae.train(data, **options)


def test_it_never_writes_over_its_input(tmp_path):
    (tmp_path / "metrics.json").write_text(json.dumps(PAIRS))
    with pytest.raises(InputError, match="which is an input"):
        spacy_crfae.train(tmp_path / "metrics.json", output=tmp_path, overwrite=True)


def test_data_in_another_language_than_the_bases_gets_a_warning(capsys):
    foreign = [
        (f"Ida {word} i dag.", {"entities": [(0, 3, "PER")]}) for word in made_up_words(60, 0)
    ]
    spacy_crfae.train(foreign, steps=1)
    assert "en_crfae_core is for English" in capsys.readouterr().err
