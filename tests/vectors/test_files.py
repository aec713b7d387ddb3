import shutil

import numpy as np
import pytest
import spacy

from spacy_crfae.errors import InputError
from spacy_crfae.vectors import files
from spacy_crfae.vectors.table import VectorTable

from ..pipeline.support import FIXTURES


@pytest.fixture
def path(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(3_000, 7))
    table = VectorTable.build({f"w{i}": i for i in range(len(vectors))}, [vectors])
    (tmp_path / "table.npz").write_bytes(files.to_bytes(table))
    return tmp_path / "table.npz"


def test_a_loaded_table_outlives_its_file_being_written_over(path):
    table = files.read(path)
    expected = table.decode(table.find(["w7", "w2999"]))
    path.write_bytes(b"")  # as `cp` begins
    assert np.array_equal(table.decode(table.find(["w7", "w2999"])), expected)


def test_numpy_reads_the_same_file(path):
    with np.load(path, allow_pickle=False) as archive:
        assert np.array_equal(archive["codes"], files.read(path).exact.codes)


def test_no_changed_byte_gives_another_table():
    table = VectorTable.build({"a": 0, "b": 1}, [np.eye(2)])
    whole, refusals = files.to_bytes(table), 0
    for place in range(0, len(whole), 3):
        damaged = whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :]
        try:
            np.testing.assert_equal(files.read(damaged).to_arrays(), table.to_arrays())
        except InputError:
            refusals += 1
    assert refusals > len(whole) / 6  # the other bytes are such as dates


def test_changed_keys_are_found_in_a_sound_archive(path):
    with np.load(path) as archive:
        arrays = dict(archive)
    np.savez(path, **arrays | {"keys": arrays["keys"] + np.uint64(1)})
    with pytest.raises(InputError, match="damaged"):
        files.read(path)


@pytest.mark.parametrize("saved", ["format_1", "format_2"])
def test_a_pipeline_with_damaged_keys_does_not_load(saved, tmp_path):
    path = shutil.copytree(FIXTURES / saved, tmp_path / saved) / "crfae_ner" / "vectors"
    keys = files.read(path).keys
    path.write_bytes(path.read_bytes().replace(keys.tobytes(), keys[::-1].tobytes()))
    with pytest.raises(InputError, match=r"'vectors'.*damaged"):
        spacy.load(tmp_path / saved)


def test_a_table_of_format_1_opens_whole():
    path = FIXTURES / "format_1" / "crfae_ner" / "vectors"
    with np.load(path) as archive:
        saved = {name: array for name, array in archive.items() if name != "format"}
    np.testing.assert_equal(files.read(files.to_bytes(files.read(path))).to_arrays(), saved)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    np.savez(tmp_path / "new.npz", format=files.FORMAT + 1)
    with pytest.raises(InputError, match="Upgrade"):
        files.read(tmp_path / "new.npz")
