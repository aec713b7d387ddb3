"""`annotate` on processes and on Ray instances that these tests start, and after being killed."""

import os
import subprocess
import sys
import time
from unittest import mock

import psutil
import pytest
import spacy
from filelock import FileLock

from spacy_crfae.errors import InputError
from spacy_crfae.scale import ray_data
from spacy_crfae.scale.ray_data import MAX_ATTEMPTS

# A worker that meets the word "trap" kills itself, or waits, if the test has left such a file.
TRAP = """
import os, signal, time
from pathlib import Path
from spacy.language import Language

FOLDER = Path({folder!r})  # a cluster runs a copy of this file

@Language.component("trap")
def trap(doc):
    if "trap" in doc.text:
        for order in FOLDER.glob("die-*"):
            order.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        while (FOLDER / "wait").exists():
            time.sleep(0.1)
    return doc
"""
CLUSTER = """
import sys
from spacy_crfae.scale.ray_data import _connected

with _connected("local", 1) as ray:
    print("address", ray.get_runtime_context().gcs_address, flush=True)
    sys.stdin.read()
"""
RAY_SETTINGS = {
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": "only-for-these-tests",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
}


@pytest.fixture(scope="module")
def job(crfae, trained, tmp_path_factory):
    """A folder with the model, the code, the input, and the output of one process."""
    folder = tmp_path_factory.mktemp("job")
    (folder / "trap.py").write_text(TRAP.format(folder=str(folder)))
    spacy.util.import_file("trap", folder / "trap.py")
    nlp = spacy.load(trained[0] / "model-best")
    nlp.add_pipe("trap")
    nlp.to_disk(folder / "model")
    lines = [f'{{"id": {n}, "text": "Tomas flew to Lima at {n} ."}}' for n in range(60)]
    lines[3], lines[35] = "{", '{"text": "nobody saw a trap"}'
    (folder / "in.jsonl").write_text("\n".join(lines))
    crfae(*arguments(folder, folder / "expected"), status=3)
    assert len(contents(folder / "expected")) == 7
    return folder


def arguments(job, output):
    flags = ["--part-size", 500, "--code", job / "trap.py"]
    return ["annotate", job / "model", job / "in.jsonl", output, *flags]


def start(job, output, *flags):
    command = [sys.executable, "-m", "spacy", "crfae", *arguments(job, output), *flags]
    return psutil.Popen(
        list(map(str, command)), env=os.environ | RAY_SETTINGS, stderr=subprocess.PIPE, text=True
    )


def finish(process, status):
    errors = process.communicate(timeout=300)[1]
    assert process.returncode == status, errors
    return errors


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".progress"}


def wait_for_parts(process, folder, count):
    deadline = time.monotonic() + 300
    while len(list(folder.glob("part-*"))) < count:
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_killed_job_resumes_with_nothing_lost_or_doubled(crfae, job, tmp_path):
    (job / "wait").touch()
    try:
        with start(job, tmp_path, "--workers", 2) as process:
            wait_for_parts(process, tmp_path, 5)
            workers = process.children()
            process.kill()
            process.communicate(timeout=60)  # returns once the workers have let go of its pipe
    finally:
        (job / "wait").unlink()
    assert len(workers) >= 2
    with FileLock(tmp_path / ".progress/lock"):
        assert "another command" in crfae(*arguments(job, tmp_path), status=1).stderr
    assert "finished already: 5" in crfae(*arguments(job, tmp_path), status=3).stdout
    assert contents(tmp_path) == contents(job / "expected")


def test_a_process_that_dies_stops_the_job_with_a_message(crfae, job, tmp_path):
    (job / "die-0").touch()
    assert "worker process died" in crfae(*arguments(job, tmp_path), "-n", 2, status=1).stderr
    crfae(*arguments(job, tmp_path), status=3)
    assert contents(tmp_path) == contents(job / "expected")


def test_local_ray_survives_a_killed_worker_and_equals_one_process(job, tmp_path):
    (job / "die-0").touch()
    with start(job, tmp_path, "--ray", "local", "--workers", 2) as process:
        wait_for_parts(process, tmp_path, 1)
        scripts = [part for child in process.children() for part in child.cmdline()[:3]]
        finish(process, status=3)
    assert not (job / "die-0").exists()
    assert contents(tmp_path) == contents(job / "expected")
    assert any("gcs_server" in script for script in scripts)
    assert not any(script.endswith("dashboard.py") for script in scripts)


def test_a_cluster_gives_up_on_a_deadly_part_and_then_resumes(job, tmp_path):
    for number in range(MAX_ATTEMPTS):
        (job / f"die-{number}").touch()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", CLUSTER]
    with subprocess.Popen(command, env=os.environ | RAY_SETTINGS, **pipes) as cluster:
        address = next(line for line in cluster.stdout if line.startswith("address")).split()[1]
        assert address.startswith("127.0.0.1:")
        assert "Workers died 3 times" in finish(start(job, tmp_path, "--ray", address), status=1)
        finish(start(job, tmp_path, "--ray", address), status=3)
        cluster.communicate(timeout=60)
    assert contents(tmp_path) == contents(job / "expected")


@pytest.mark.parametrize("moved", ["ray._private.node.Node.moved", "ray._private.moved.Node.start"])
def test_local_ray_is_not_started_if_its_dashboard_cannot_be_stopped(monkeypatch, moved):
    monkeypatch.setattr(ray_data, "_DASHBOARD_STARTER", moved)
    with (
        mock.patch.dict(os.environ),
        mock.patch("ray.init") as init,
        pytest.raises(InputError, match="from starting its dashboard"),
        ray_data._connected("local", 1),
    ):
        pass
    init.assert_not_called()
