import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from spacy_crfae.errors import InputError

TAGS = {"names": ["B-PER", "O"], "_type": "ClassLabel"}


@pytest.fixture
def save(tmp_path):
    def save(row, features=None):
        metadata = features and {"huggingface": json.dumps({"info": {"features": features}})}
        pq.write_table(pa.Table.from_pylist([row], metadata=metadata), tmp_path / "a.parquet")
        return tmp_path / "a.parquet"

    return save


@pytest.mark.parametrize(
    "feature", [{"feature": TAGS, "_type": "Sequence"}, {"feature": TAGS, "_type": "List"}, [TAGS]]
)
def test_the_names_of_tags_come_from_the_metadata(save, read_path, feature):
    path = save({"tokens": ["Ivo", "ran", "far"], "ner_tags": [0, 1, -1]}, {"ner_tags": feature})
    reading = read_path(path)
    assert (reading.entities, reading.unannotated) == ([("Ivo", "PER")], ["far"])
    assert read_path(path, labels=["O", "B-X"]).entities == [("ran", "X")]


def test_tags_with_no_names_need_them(save, read_path):
    with pytest.raises(InputError, match=r"a\.parquet, record 1: the tag 0 .* --labels"):
        read_path(save({"tokens": ["Ivo"], "ner_tags": [0]}))


def test_spans_that_are_stored_as_a_list_for_each_key(save, read_path):
    row = {"text": "Ivo ran", "entities": {"start": [0], "end": [3], "label": [0]}}
    spans = {"feature": {"label": {"names": ["PER"], "_type": "ClassLabel"}}, "_type": "Sequence"}
    assert read_path(save(row, {"entities": spans})).entities == [("Ivo", "PER")]


def test_another_file_is_refused(refusal):
    assert "a.parquet: this cannot be read as Parquet" in refusal("a.parquet", "Ivo B-PER\n")
