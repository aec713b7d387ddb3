import io
import json
import runpy
from pathlib import Path

import pytest
import srsly

from .pipeline.support import FIXTURES, ROAD


@pytest.fixture(scope="module")
def post():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PIPELINE", str(FIXTURES / "format_1"))
        app = runpy.run_path(Path(__file__).parents[1] / "examples" / "server" / "app.py")["app"]

    def post(body, **environ):
        stream = io.BytesIO(body)
        answer = app.test_client().post("/", input_stream=stream, environ_overrides=environ)
        return answer.status_code, answer.json, stream.tell()

    return post


def test_it_answers_with_entities_and_scores(post):
    status, answer, _ = post(json.dumps({"text": ROAD}).encode())
    found = {"{start} {end} {label}".format(**one): one["score"] for one in answer["entities"]}
    assert status == 200
    assert found == pytest.approx(srsly.read_json(FIXTURES / "format_1.json")[ROAD], abs=1e-4)


@pytest.mark.parametrize(
    "body", [b"", b"[]", b'{"text": 3}', b'{"text": "\\ud800"}', b"\xff", b"[" * 100_000], ids=len
)
def test_a_bad_request_is_explained(post, body):
    status, answer, _ = post(body)
    assert status == 400
    assert "POST a JSON object" in answer["error"]


def test_a_huge_request_is_refused(post):
    assert post(b" " * 1_000_001)[0] == 413


@pytest.mark.parametrize("length", ["-1", "many", ""])
@pytest.mark.parametrize("server", [{}, {"wsgi.input_terminated": True}])
def test_no_stated_length_gets_past_the_limit(post, length, server):
    body = json.dumps({"padding": " " * 2_000_000, "text": ROAD}).encode()
    status, _, bytes_read = post(body, CONTENT_LENGTH=length, **server)
    assert status in (400, 413)
    assert bytes_read <= 1_000_001


@pytest.mark.parametrize("text", ["Hi" + "!" * 8_000, f"Hi{'!' * 999} " * 50], ids=len)
def test_text_that_would_stall_the_tokenizer_is_refused(post, text):
    status, answer, _ = post(json.dumps({"text": text}).encode())
    assert status == 400
    assert "symbols" in answer["error"]
