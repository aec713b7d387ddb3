"""All that the recipe knows of a language, which is in the files of its pipeline's folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Span

from spacy_crfae.pipeline.trained_on import READY_NAME

PIPELINES = Path(__file__).parents[1]


@dataclass(frozen=True, kw_only=True)
class ReadyPipeline:
    """The fields after `folder` are the keys of its recipe.yml. A language need not have one."""

    lang: str
    folder: Path
    meta: dict[str, Any] = field(default_factory=dict)
    teacher: str | None = None  # a spaCy pipeline, or else the labels come across from English
    pretraining_words: int = 6_000_000
    vectors: list[str] = field(default_factory=list)
    vector_width: int = 160
    vectors_mb: float = 13.0
    articles: list[str] = field(default_factory=list)
    possessives: list[str] = field(default_factory=list)
    never_first: list[str] = field(default_factory=list)
    gold_labels: dict[str, list[str]] = field(default_factory=dict)
    test_sets: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, lang: str) -> "ReadyPipeline":
        folder = PIPELINES / f"{lang}_{READY_NAME}"
        return cls(lang=lang, folder=folder, **_read(folder / "recipe.yml"))

    @property
    def name(self) -> str:
        return f"{self.lang}_{READY_NAME}"

    @property
    def labels(self) -> Path:
        """Where those of a spaCy teacher are kept."""
        return self.folder / "labels"

    @property
    def phrases(self) -> dict[str, Any]:
        return _read(self.folder / "phrases.yml")

    def bare(self, span: Span) -> Span:
        """The entity without its leading article and its closing possessive."""
        start, end = span.start, span.end
        start += end - start > 1 and span[0].lower_ in self.articles
        end -= end - start > 1 and span[-1].lower_ in self.possessives
        return Span(span.doc, start, end, span.label_)


def _read(path: Path) -> Any:
    return srsly.read_yaml(path) if path.exists() else {}
