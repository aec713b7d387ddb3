"""Follow the docs' upload to the Hugging Face hub, with the installed `hf` client and a mock hub.

PACKAGE is a folder from `spacy crfae package`. The mock is on the loopback address, and the token
is a dummy. It takes files inline, whereas the real hub takes large ones through Xet or LFS.
"""

import base64
import json
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

import typer
from flask import Flask, request
from werkzeug.serving import make_server

REPOSITORY = "my-team/en_news"
OPTIONS = ["--private", "--include", "README.md", "--include", "dist/*.whl"]
# With these, the client asks no other host for anything.
SETTINGS = {
    "HF_TOKEN": "hf_dummy",
    **{f"HF_HUB_DISABLE_{name}": "1" for name in ("TELEMETRY", "UPDATE_CHECK", "XET")},
}


def mock_hub(created: dict[str, Any], files: dict[str, bytes]) -> Flask:
    app = Flask(__name__)

    @app.post("/api/repos/create")
    def create() -> dict[str, Any]:
        created.update(request.get_json())
        return {"url": request.host_url + REPOSITORY}

    @app.post("/api/validate-yaml")
    def validate() -> dict[str, Any]:
        return {}

    @app.post(f"/api/models/{REPOSITORY}/preupload/main")
    def announce() -> dict[str, Any]:
        inline = {"uploadMode": "regular", "shouldIgnore": False}
        return {"files": [one | inline for one in request.get_json()["files"]]}

    @app.post(f"/api/models/{REPOSITORY}/commit/main")
    def commit() -> dict[str, Any]:
        for line in map(json.loads, request.get_data().splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
        return {"commitUrl": f"{request.host_url}{REPOSITORY}/commit/0", "commitOid": "0"}

    return app


def main(package: Path) -> None:
    created: dict[str, Any] = {}
    files: dict[str, bytes] = {}
    server = make_server("127.0.0.1", 0, mock_hub(created, files))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as home:
        places = {"HOME": home, "HF_HOME": home, "HF_ENDPOINT": f"http://127.0.0.1:{server.port}"}
        client = [sys.executable, "-m", "huggingface_hub.cli.hf"]
        command = [*client, "upload", REPOSITORY, str(package), *OPTIONS]
        subprocess.run(command, env={"PATH": os.defpath, **SETTINGS, **places}, check=True)
    (wheel,) = package.glob("dist/*.whl")
    if files != {
        name: (package / name).read_bytes() for name in ("README.md", f"dist/{wheel.name}")
    }:
        sys.exit(f"The hub was to get just the card and the wheel, and got {list(files)}.")
    if not (created.get("private") or created.get("visibility") == "private"):
        sys.exit(f"The repository is not private: {created}")
    print(f"A private repository got {' and '.join(files)}, whole.")


if __name__ == "__main__":
    typer.run(main)
