"""The record of one training run: which run it was, what it scored and what it cost."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from typing_extensions import Self

from spacy_crfae import __version__
from spacy_crfae.atomic import atomic_output
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.findings import by_length, compare
from spacy_crfae.evaluation.scores import score_tagged, tag_examples
from spacy_crfae.evaluation.similarity import side_task_accuracy

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class RunRecord:
    """docs/method.md describes the fields. Those that were not measured are None."""

    variant: str
    seed: int
    version: str | None = None
    config_hash: str | None = None
    data_hash: str | None = None
    train_words: int | None = None
    steps: int | None = None
    cpu_seconds: float | None = None
    dev_f: float | None = None
    test_p: float | None = None
    test_r: float | None = None
    test_f: float
    test_surface_f: float | None = None
    test_calibration_error: float | None = None
    test_f_by_length: dict[str, float] = field(default_factory=dict)
    test_side_task_accuracy: float | None = None
    # Whatever else was noted, such as a benchmark's minutes. It is saved beside the fields above.
    details: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def measure(cls, nlp: Language, test: list[Doc], **known: Any) -> Self:
        """Score a trained pipeline on `test`. `known` gives the fields that are not scores."""
        examples = [make_example(nlp, doc) for doc in test]
        tagged = tag_examples(nlp, examples)
        scores, lengths = score_tagged(tagged), by_length(compare(tagged))
        measured = {
            "version": __version__,
            "steps": nlp.config["training"]["max_steps"],
            "dev_f": nlp.meta["performance"]["ents_f"],
            **{f"test_{key}": scores[f"ents_{key}"] or 0.0 for key in ("p", "r", "f", "surface_f")},
            "test_calibration_error": scores["ents_calibration_error"],
            "test_f_by_length": {key: tally.f for key, tally in lengths.items() if tally.gold},
            "test_side_task_accuracy": side_task_accuracy(nlp, examples),
        }
        return cls(**measured | known)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        details = {key: value for key, value in saved.items() if key != "format"}
        own = {one.name: details.pop(one.name) for one in fields(cls) if one.name in details}
        return cls(**own, details=details)

    def to_dict(self) -> dict[str, Any]:
        own = asdict(self)
        details = own.pop("details")
        return {"format": FORMAT, **own, **details}

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            saved = json.loads(path.read_bytes())
            if saved["format"] == FORMAT:
                return cls.from_dict(saved)
        except (ValueError, KeyError, TypeError):
            raise damaged(path) from None
        raise InputError.at(path, None, f"has format {saved['format']}. Upgrade spacy-crfae.")

    def write(self, path: Path) -> None:
        with atomic_output(path) as draft:
            draft.write_text(json.dumps(self.to_dict(), indent=2) + "\n", encoding="utf-8")


def damaged(path: Path) -> InputError:
    return InputError.at(path, None, "this record is damaged. Delete it to run it again.")
