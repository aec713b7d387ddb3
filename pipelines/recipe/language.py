"""All that the recipe knows of a language, which is in the files of its pipeline's folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import srsly

from spacy_crfae.errors import InputError
from spacy_crfae.pipeline.trained_on import READY_NAME

PIPELINES = Path(__file__).parents[1]


@dataclass(frozen=True, kw_only=True)
class ReadyPipeline:
    """The fields after `folder` are the keys of its recipe.yml."""

    lang: str
    folder: Path
    meta: dict[str, Any]
    teacher: str
    pretraining_words: int
    articles: list[str] = field(default_factory=list)
    possessives: list[str] = field(default_factory=list)
    test_sets: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, lang: str) -> "ReadyPipeline":
        folder = PIPELINES / f"{lang}_{READY_NAME}"
        if not (folder / "recipe.yml").exists():
            raise InputError.at(folder / "recipe.yml", None, "this language has no recipe.")
        settings: Any = srsly.read_yaml(folder / "recipe.yml")
        return cls(lang=lang, folder=folder, **settings)

    @property
    def name(self) -> str:
        return f"{self.lang}_{READY_NAME}"

    @property
    def labels(self) -> Path:
        return self.folder / "labels"

    @property
    def phrases(self) -> Any:
        return srsly.read_yaml(self.folder / "phrases.yml")
