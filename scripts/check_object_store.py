"""Annotate through a real S3 server, on a Ray head and worker that share no folder, and kill one.

It needs Linux, root, `ip`, and `weed` from conda-forge's seaweedfs. All runs in a network namespace
that has only the loopback address, with dummy keys. MODEL is any pipeline's folder.
"""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import psutil
import typer
from pyarrow.fs import FileSelector, S3FileSystem

KEYS = {"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy-secret"}
SETTINGS = KEYS | {
    "AWS_EC2_METADATA_DISABLED": "true",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_worker_niceness": "0",  # or a busy machine starves the workers
    "OMP_NUM_THREADS": "1",
}
ENDPOINT, RAY_PORT = "127.0.0.1:8333", 6379
OPTIONS = f"?endpoint_override={ENDPOINT}&scheme=http&region=us-east-1"
RECORDS = 30_000
# Ray's own command, without the dashboard's process, which would query cloud metadata addresses.
RAY = """
import sys
from ray.scripts.scripts import main
from spacy_crfae.scale.ray_data import _without_dashboard
with _without_dashboard():
    main()
"""


def main(
    model: Path, weed: str = "weed", is_isolated: bool = typer.Option(False, hidden=True)
) -> None:
    if not is_isolated:
        command = ["unshare", "--net", "--pid", "--kill-child", "--mount-proc", sys.executable]
        token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
        environment = os.environ | SETTINGS | token
        sys.exit(subprocess.call([*command, *sys.argv, "--is-isolated"], env=environment))
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = Path(scratch)
        shutil.copytree(model, folder / "model")

        def start(*command: object, **streams: Any) -> psutil.Popen:
            process = psutil.Popen(list(map(str, command)), **streams)
            stack.callback(kill, process)
            return process

        store = start_store(start, weed, folder)
        annotate = [sys.executable, "-m", "spacy", "crfae", "annotate", folder / "model"]
        annotate += [f"s3://bucket/in{OPTIONS}", "--part-size", 50_000]
        subprocess.run(list(map(str, [*annotate, folder / "local"])), check=True)
        expected = {path.name: path.read_bytes() for path in (folder / "local").glob("part-*")}

        ray = [sys.executable, "-c", RAY, "start", "--block", "--node-ip-address", "127.0.0.1"]
        ray += ["--disable-usage-stats", "--object-store-memory", "600000000"]
        head = ["--head", "--port", RAY_PORT, "--num-cpus", 0, "--temp-dir", folder / "ray"]
        wait_for_node(start(*ray, *head))
        # The worker's mounts hide the head's folder, which holds the pipeline.
        hiding = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', folder]
        worker = [*hiding, *ray, "--address", f"127.0.0.1:{RAY_PORT}", "--num-cpus", 1]
        wait_for_node(first := start(*worker))
        job = start(*annotate, f"s3://bucket/out{OPTIONS}", "--ray", f"127.0.0.1:{RAY_PORT}")
        wait_for(lambda: len(parts(store)) >= 2 or job.poll() is not None)
        kill(first)
        if not 2 <= (done := len(parts(store))) < len(expected):
            sys.exit(f"The worker was to be killed midway, but {done} parts were finished.")
        start(*worker)
        if job.wait(timeout=600) or parts(store) != expected:
            sys.exit("The job failed, or its output differs from that of one local process.")
        print(f"Killed the worker after {done} of {len(expected)} parts. The output is the same.")


def start_store(start: Callable[..., Any], weed: str, folder: Path) -> S3FileSystem:
    credentials = dict(zip(("accessKey", "secretKey"), KEYS.values(), strict=True))
    identity = {"name": "test", "credentials": [credentials], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    (folder / "store").mkdir()
    server = ["server", "-ip=127.0.0.1", f"-dir={folder / 'store'}", "-master.volumeSizeLimitMB=64"]
    server += ["-master.telemetry=false", "-s3", f"-s3.config={folder / 's3.json'}"]
    start(weed, *server, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wait_for(lambda: answers(int(ENDPOINT.partition(":")[2])))
    store = S3FileSystem(
        endpoint_override=ENDPOINT, scheme="http", region="us-east-1", allow_bucket_creation=True
    )
    store.create_dir("bucket")
    with store.open_output_stream("bucket/in/texts.jsonl") as stream:
        for number in range(RECORDS):
            record = {"id": number, "text": f"Ada Lovelace left London for Paris {number} times."}
            stream.write(f"{json.dumps(record)}\n".encode())
    return store


def parts(store: S3FileSystem) -> dict[str, bytes]:
    files = store.get_file_info(FileSelector("bucket/out", allow_not_found=True))
    return {
        file.base_name: store.open_input_file(file.path).read()
        for file in files
        if file.base_name.startswith("part-")
    }


def answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("Gave up waiting.")
        time.sleep(0.2)


def wait_for_node(node: psutil.Popen) -> None:
    wait_for(lambda: node.poll() is not None or "raylet" in [c.name() for c in node.children()])
    if node.returncode is not None:
        sys.exit("Ray did not start.")


def kill(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for one in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                one.kill()


if __name__ == "__main__":
    typer.run(main)
