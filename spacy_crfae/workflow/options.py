"""The options of `train` that need each other, exclude each other or follow from the rest."""

from pathlib import Path

from spacy import util
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Config

from spacy_crfae.errors import InputError
from spacy_crfae.workflow.bases import read_config
from spacy_crfae.workflow.sources.gold import Annotation


def check_combination(options: dict[str, object]) -> None:
    unset: tuple = None, False, (), []
    # A Doc cannot be compared with these, and 0 is a value.
    given = {k for k, v in options.items() if not any(type(v) is type(u) and v == u for u in unset)}
    if "data" not in given and not ("raw_text" in given and given & {"patterns", "teacher"}):
        raise InputError(
            "Give an annotation file as DATA, or else --patterns and --raw-text, or --teacher and "
            "--raw-text."
        )
    if "nested" in given and not given & {"data", "teacher"}:
        raise InputError("--nested needs annotated DATA, since patterns give only flat entities.")
    needs = {
        "distill": ["data", "raw_text"],
        "teacher": ["raw_text"],
        "teach": ["data", "base", "annotates"],
        "component": ["teach"],
        "annotates": ["data"],
    }
    model = ["preset", "vectors", "vectors_mb", "patterns", "encoder"]
    excludes = {
        "data": ["entity_share"],
        "distill": ["teacher"],
        "learning_curve": ["teacher", "distill", "teach", "config"],
        "config": [*model, "base", "steps", "distill", "nested"],
        "teach": [*model, "raw_text", "refit"],
    }
    for name in sorted(given):
        if missing := [other for other in needs.get(name, ()) if other not in given]:
            raise InputError(f"{_flag(name)} needs {' and '.join(map(_flag, missing))}.")
        if clashing := [other for other in excludes.get(name, ()) if other in given]:
            raise InputError(f"{_flag(clashing[0])} cannot be used with {_flag(name)}.")


def _flag(name: str) -> str:
    return "DATA" if name == "data" else f"--{name.replace('_', '-')}"


def load_whole_config(path: Path) -> Config:
    try:
        config = util.load_config(path, interpolate=False)
    except (OSError, ValueError) as error:
        raise InputError.at(path, None, f"this is not a config for spaCy: {error}") from None
    if "preset" in config or not {"nlp", "paths", "components", "corpora"} <= config.keys():
        raise InputError.at(
            path, None, "this is not a whole config. `spacy crfae config` writes one."
        )
    return config


def language_of(data: Annotation | None, teacher: Language | None, base: str | None) -> str:
    if teacher is not None:
        return teacher.lang or "en"
    if base not in (None, "none"):
        return read_config(str(base))["nlp"]["lang"]
    match data:
        case [Doc() as doc, *_] | [Example(reference=doc), *_]:
            return doc.lang_ or "en"
    return "en"
