"""Entities and their scores as JSON, with Flask. See docs/deployment.md."""

import os
import re
from typing import Any

import spacy
from flask import Flask, abort, request
from werkzeug.exceptions import HTTPException

from spacy_crfae.corpus.symbol_runs import TOO_MANY_SYMBOLS, has_spacys_tokenizer, stalls_tokenizer

# A word takes spaCy's tokenizer the square of its number of symbols. This is about two seconds.
MAX_TOKENIZER_WORK = 10_000_000

app = Flask(__name__)
app.config["MAX_CONTENT_LENGTH"] = 1_000_000

# Loaded once. Threads share it, and so do processes that are forked after this line.
nlp = spacy.load(os.environ["PIPELINE"])


@app.post("/")
def find_entities() -> dict[str, Any]:
    try:
        text = request.get_json(force=True, silent=True)["text"]  # type: ignore[index]
        text.encode()  # refuses other types, and half of a surrogate pair
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        abort(400, 'POST a JSON object such as {"text": "Ada left."}.')
    if stalls_tokenizer(text, nlp):
        abort(400, f"{TOO_MANY_SYMBOLS.capitalize()}.")
    symbols_by_word = re.sub(r"[^\W_]+", "", text).split()
    work = sum(len(symbols) ** 2 for symbols in symbols_by_word)
    if has_spacys_tokenizer(nlp) and work > MAX_TOKENIZER_WORK:
        abort(400, "The text has too many long runs of symbols. Send it in parts.")
    entities = [
        {
            "text": span.text,
            "label": span.label_,
            "start": span.start_char,
            "end": span.end_char,
            "score": span._.crfae_score,
        }
        for span in nlp(text).ents
    ]
    return {"entities": entities}


@app.errorhandler(HTTPException)
def explain(error: HTTPException) -> tuple[dict[str, Any], int]:
    return {"error": error.description}, error.code or 500
