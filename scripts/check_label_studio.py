"""Take suggestions through a real Label Studio server: import, accept, export, and train.

SERVER is the `label-studio` program, installed in an environment of its own. It is started on the
loopback address, with its analytics, error reports and version check off.
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

import spacy
import typer

from spacy_crfae.corpus.reading import read_docs

NAMES = ["Ada Lovelace", "Kenji Tanaka", "Maria Lopez", "Peter Novak", "Angela Merkel"]
PLACES = ["London", "Tokyo", "Madrid", "Prague"]
TEXTS = [f"😀 👩‍🚀 Today {name} flew to {place} 🇳🇴 again." for name in NAMES for place in PLACES]
SETTINGS = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
    "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
}


def main(server: Path, model: str = "en_crfae_core") -> None:
    with tempfile.TemporaryDirectory() as scratch, socket.socket() as probe:
        folder, token = Path(scratch), secrets.token_hex(16)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        (folder / "raw.txt").write_text("\n".join(TEXTS), encoding="utf-8")
        tasks = folder / "tasks.json"
        printed = crfae("suggest", model, folder / "raw.txt", "--to", "label-studio", "-o", tasks)
        account = ["--username", "a@example.com", "--password", secrets.token_hex(8)]
        command = [server, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", port]
        command += ["--data-dir", folder / "data", *account, "--user-token", token]
        with (folder / "log").open("w") as log:
            streams: Any = {"stdout": log, "stderr": log}
            process = subprocess.Popen(
                list(map(str, command)), env=os.environ | SETTINGS, **streams
            )
        try:
            export = accept_all(Client(port, token, process), printed.splitlines()[-1], tasks)
        finally:
            process.kill()
        (folder / "export.json").write_text(json.dumps(export), encoding="utf-8")
        check(json.loads(tasks.read_bytes()), folder / "export.json")
        crfae("train", folder / "export.json", "-o", folder / "model", "--steps", 20)
        found = [span.text for span in spacy.load(folder / "model" / "model-best")(TEXTS[0]).ents]
        if not {NAMES[0], PLACES[0]} <= set(found):
            sys.exit(f"The trained pipeline finds {found} in {TEXTS[0]}")
    print(f"{len(TEXTS)} tasks came back with their emoji and entities, and trained a pipeline.")


class Client:
    def __init__(self, port: int, token: str, server: subprocess.Popen) -> None:
        self._root, self._token = f"http://127.0.0.1:{port}/api", token
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + 600
        while server.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return
            time.sleep(1)
        sys.exit("Label Studio did not start.")

    def __call__(self, path: str, body: Any = None) -> Any:
        headers = {"Authorization": f"Token {self._token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        with self._opener.open(urllib.request.Request(self._root + path, data, headers)) as reply:
            return json.load(reply)


def accept_all(call: Client, interface: str, tasks: Path) -> list[dict[str, Any]]:
    project = call("/projects/", {"title": "Round trip", "label_config": interface})["id"]
    call(f"/projects/{project}/import", json.loads(tasks.read_bytes()))
    for prediction in call(f"/predictions/?project={project}"):
        call(f"/tasks/{prediction['task']}/annotations/", {"result": prediction["result"]})
    return call(f"/projects/{project}/export?exportType=JSON")


def check(tasks: list[dict[str, Any]], export: Path) -> None:
    sent = {
        task["data"]["text"]: [
            (region["value"]["text"], *region["value"]["labels"])
            for region in task["predictions"][0]["result"]
        ]
        for task in tasks
    }
    docs = read_docs(export, spacy.blank("en"))
    returned = {doc.text: [(span.text, span.label_) for span in doc.ents] for doc in docs}
    if returned != sent or sent.keys() != set(TEXTS) or not all(sent.values()):
        sys.exit(f"Sent {sent}, and got back {returned}.")


def crfae(*arguments: object) -> str:
    command = [sys.executable, "-m", "spacy", "crfae", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


if __name__ == "__main__":
    typer.run(main)
