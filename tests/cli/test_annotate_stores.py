"""`annotate` on fsspec's store in memory. `scripts/check_object_store.py` tries a real one."""

import os
import pickle

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spacy

from spacy_crfae.errors import InputError
from spacy_crfae.scale.annotator import Annotator
from spacy_crfae.scale.folder import OutputFolder
from spacy_crfae.scale.plan import input_files, plan_parts
from spacy_crfae.scale.stores import StorePath


@pytest.fixture(scope="module")
def ruler(tmp_path_factory):
    nlp = spacy.blank("xx")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PER", "pattern": "Tomas"}])
    nlp.to_disk(folder := tmp_path_factory.mktemp("ruler"))
    return folder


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


def test_a_store_gives_what_a_disk_gives_and_resumes(crfae, ruler, store, tmp_path):
    command, size = ["annotate", ruler], ["--part-size", 900]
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
    crfae, ruler, store, source, output, message
):
    errors = crfae("annotate", ruler, source, output, status=1).stderr
    assert message in errors
    assert "secret" not in errors


@pytest.mark.parametrize("error", [PermissionError, TimeoutError, RuntimeError])
@pytest.mark.parametrize(
    ("method", "place"),
    [("ls", "in"), ("ls", "in/deep"), ("info", "in"), ("ls", "out"), ("info", "out")],
)
def test_a_failed_request_stops_the_job_and_is_never_taken_for_an_absence(
    crfae, ruler, store, monkeypatch, method, place, error
):
    def failing(self, path, *args, **kwargs):
        if path.strip("/") == f"bucket/{place}":
            raise error("the keys are wrong")
        return answer(self, path, *args, **kwargs)

    store.pipe("/bucket/out/part-000000.jsonl", b"another job's")
    answer = getattr(type(store), method)
    with monkeypatch.context() as patch:
        patch.setattr(type(store), method, failing)
        result = crfae("annotate", ruler, "memory://bucket/in", "memory://bucket/out", status=1)
    assert f"bucket/{place} cannot be used ({error.__name__}: the keys" in result.stderr
    assert store.cat("/bucket/out", recursive=True, on_error="omit") == {
        "/bucket/out/part-000000.jsonl": b"another job's"
    }


def test_no_local_folder_is_passed_over(tmp_path, monkeypatch):
    for name in ("in/.git", "elsewhere"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "a.txt").touch()
    (tmp_path / "in/linked").symlink_to(tmp_path / "elsewhere")
    assert list(input_files(tmp_path / "in")) == ["linked/a.txt"]

    def scandir(path, scan=os.scandir):  # root could read a folder of any mode
        if path.name == "linked":
            raise PermissionError
        return scan(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        with pytest.raises(PermissionError):
            input_files(tmp_path / "in")
    (tmp_path / "in/b.txt").symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match="broken link"):
        input_files(tmp_path / "in")


def test_a_packed_worker_needs_none_of_the_senders_files(ruler, store, tmp_path):
    (tmp_path / "model").symlink_to(ruler)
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
