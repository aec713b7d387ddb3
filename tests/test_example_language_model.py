import json
import re
import runpy
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

EXAMPLE = Path(__file__).parents[1] / "examples" / "language_model" / "from_label_names.py"
DRUGS = ["aspirin", "Zoloft", "ibuprofen", "warfarin"]


class MockModel(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = body["messages"][0]["content"].split("'''")[-2]
        found = ", ".join(re.findall("|".join(DRUGS), text))
        reply = "I cannot help with that." if "overdose" in text else f"DRUG: {found}"
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def url(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("LLM_API_KEY", raising=False)
    with HTTPServer(("127.0.0.1", 0), MockModel) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1/chat/completions"
        server.shutdown()


def test_label_names_and_raw_text_give_a_pipeline_and_a_refusal_teaches_nothing(url, tmp_path):
    texts = [f"She took {drug} on day {day}." for drug in DRUGS for day in range(8)]
    texts += [f"An overdose of aspirin, case {case}." for case in range(8)]
    (tmp_path / "notes.txt").write_text("\n\n".join(texts))
    main = runpy.run_path(str(EXAMPLE))["main"]
    main(tmp_path / "notes.txt", tmp_path / "out", ["DRUG"], url, "mock", steps=20)
    nlp = spacy.load(tmp_path / "out" / "model-best")
    assert [(e.text, e.label_) for e in nlp("She took warfarin on day 99.").ents] == [
        ("warfarin", "DRUG")
    ]
    learnt = DocBin().from_disk(tmp_path / "out" / "train.spacy").get_docs(nlp.vocab)
    assert not any("overdose" in doc.text for doc in learnt)
