"""`annotate` on fsspec's store in memory. `scripts/check_object_store.py` tries a real one."""

import pickle

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from spacy_crfae.scale.annotator import Annotator
from spacy_crfae.scale.folder import OutputFolder
from spacy_crfae.scale.plan import input_files, plan_parts
from spacy_crfae.scale.stores import StorePath


@pytest.fixture
def store(tmp_path):
    (folder := tmp_path / "in" / "deep").mkdir(parents=True)
    texts = [f"Tomas flew to Lima at {n} 😀" for n in range(30)]
    (folder / "a.jsonl").write_text("".join(f'{{"text": "{t}"}}\n' for t in texts) + "{\n")
    (folder / "b.csv").write_text("text\n" + "\n".join(texts))
    (folder / "README.md").write_text("not input")
    pq.write_table(pa.table({"text": texts}), tmp_path / "in" / "c.parquet")
    memory = fsspec.filesystem("memory")
    memory.put(str(tmp_path / "in"), "/bucket/in", recursive=True)
    yield memory
    memory.rm("/bucket", recursive=True)


def test_a_store_gives_what_a_disk_gives_and_resumes(crfae, trained, store, tmp_path):
    command, size = ["annotate", trained[0] / "model-best"], ["--part-size", 900]
    crfae(*command, (tmp_path / "in").as_uri(), tmp_path / "out", *size, status=3)
    expected = {path.name: path.read_bytes() for path in (tmp_path / "out").glob("[!.]*")}
    uris = "memory://bucket/in", "memory://bucket/out"
    crfae(*command, *uris, *size, status=3)
    store.rm("/bucket/out/.progress/000001.json")
    store.pipe("/bucket/out/part-000001.jsonl", b"cut sh")
    assert f"already: {len(expected) - 2}" in crfae(*command, *uris, *size, status=3).stdout
    assert {name: store.cat(f"/bucket/out/{name}") for name in expected} == expected
    assert "another --part-size" in crfae(*command, *uris, status=1).stderr


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("memory://bucket/absent", "memory://bucket/out", "no such file"),
        ("memory://bucket/in", "memory://bucket/in/out", "which is an input"),
        ("memory://bucket/in", "unheard://me:secret@bucket/out", "unheard://bucket/out"),
    ],
)
def test_refusals_name_the_place_and_never_its_password(
    crfae, trained, store, source, output, message
):
    errors = crfae("annotate", trained[0] / "model-best", source, output, status=1).stderr
    assert message in errors
    assert "secret" not in errors


def test_a_packed_worker_needs_none_of_the_senders_files(trained, store, tmp_path):
    (tmp_path / "model").symlink_to(trained[0] / "model-best")
    (tmp_path / "code.py").write_text("")
    parts = plan_parts(
        input_files(StorePath("memory://bucket/in")), format=None, size=900, encoding="utf-8"
    )
    output = OutputFolder(StorePath("memory://bucket/out"), "jsonl")
    local = {"model": str(tmp_path / "model"), "code": tmp_path / "code.py"}
    sent = pickle.dumps(
        Annotator(**local, gpu_id=-1, parts=parts, encoding="utf-8", output=output).packed()
    )
    for name in ("model", "code.py"):
        (tmp_path / name).unlink()
    pickle.loads(sent)(0)
    assert output.read_receipt(0).entities > 0
