"""`spacy_crfae.pretrain`"""

import itertools
import random
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy import util
from spacy.language import Language
from spacy.training import Example
from thinc.api import Config

from spacy_crfae.atomic import atomic_output
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import use_gpu
from spacy_crfae.libraries import require
from spacy_crfae.messages import say
from spacy_crfae.model.layer import get_extractor
from spacy_crfae.pipeline.credits import NOTICE_FILES, credit, write_notices
from spacy_crfae.pipeline.scrubbing import scrubbed
from spacy_crfae.protection import check_paths
from spacy_crfae.workflow import output as layout
from spacy_crfae.workflow.job import identify
from spacy_crfae.workflow.presets import NAME, layer_with
from spacy_crfae.workflow.pretraining.cache import TargetCache
from spacy_crfae.workflow.pretraining.course import Course, Shard, batch_size
from spacy_crfae.workflow.pretraining.targets import (
    TargetMaker,
    choose_tagger,
    load_tagger,
    precomputed_targets,
)
from spacy_crfae.workflow.pretraining.text import ShardedText, Text
from spacy_crfae.workflow.recipe import Recipe, find_vectors
from spacy_crfae.workflow.reconstructing import default_encoder
from spacy_crfae.workflow.train import Place, load_result

_CHARACTERS_A_SHARD = 1_500_000
_TEXTS_TO_FIT_ON = 500
# Text is met too seldom to be memorised. Any dropout above 0 also drops some word vectors.
_RATE, _DROPOUT = 0.003, 1e-6
# The config comes last, so that the folder is no pipeline until it is whole.
_ENTRIES = NAME, "vocab", "tokenizer", NOTICE_FILES[1], "meta.json", layout.CONFIG


def pretrain(
    text: Place | Sequence[Text],
    *,
    output: Place | None = None,
    lang: str = "en",
    vectors: Place | None = None,
    vectors_mb: float | None = None,
    encoder: Place | None = None,
    tagger: Place | None = None,
    passes: int = 2,
    cache: Place | None = None,
    cache_gb: float = 5.0,
    overrides: Mapping[str, Any] | None = None,
    seed: int = 0,
    gpu_id: int = -1,
    overwrite: bool = False,
    encoding: str = "utf-8",
) -> Language:
    """Build a base from raw text, and return it. With `output` it is saved, and can resume.

    `text` is a file, a folder, or a list of strings or Docs. The keywords are the options of
    `spacy crfae pretrain`, which docs/pretraining.md lists.
    """
    if passes < 1 or not cache_gb > 0:
        raise InputError("--passes and --cache-gb must be above 0.")
    with tempfile.TemporaryDirectory() as spare:
        folder = Path(spare, "base") if output is None else Path(output)
        cache = None if cache is None else Path(cache)
        named = [str(one) for one in (vectors, encoder, tagger) if one is not None]
        files = [Path(text)] if isinstance(text, Place) else []
        paths = {"output": folder, "cache": cache, "files": files, "sources": named}
        check_paths(paths, [*_ENTRIES, layout.UNFINISHED])
        layout.check_output(folder, _ENTRIES, overwrite=overwrite)
        use_gpu(gpu_id)
        encoder, tagger = _choose_encoder(encoder, lang), choose_tagger(tagger, lang)
        tagging = load_tagger(tagger, lang) if tagger else None
        vectors = find_vectors(None if vectors is None else str(vectors), lang)
        recipe = Recipe("deep", lang=lang, vectors=vectors, vectors_mb=vectors_mb, seed=seed)
        config = _config(recipe, precomputed_targets(encoder, tagging), overrides or {})
        chosen = {"Encoder": encoder, "Tagger": tagger, "Word vectors": vectors}
        say(" ".join(f"{role}: {name or 'none'}." for role, name in chosen.items()))
        sharded = ShardedText(text, lang=lang, encoding=encoding)
        maker = TargetMaker.of(config, tagging, TargetCache(cache, gigabytes=cache_gb))
        lessons = _Lessons(sharded, maker, passes=passes, seed=seed)
        with layout.workspace(folder) as scratch:
            sources = [identify(one) for one in (vectors, tagger) if one]
            course = lessons.course(config, scratch.parent, sources)
            nlp = course.run()
            if tagger:
                credit(nlp, tagger, role="tagger")
            _publish(nlp, scratch, folder)
            shutil.rmtree(course.folder)
        return load_result(folder, is_temporary=output is None)


@dataclass(frozen=True)
class _Lessons:
    text: ShardedText
    maker: TargetMaker
    passes: int
    seed: int

    def course(self, config: Config, parent: Path, sources: list[Any]) -> Course:
        return Course(
            config=config,
            parent=parent,
            inputs=[sources, self.text.digest, self.passes],
            sample=lambda: self._examples(list(itertools.islice(self.text, _TEXTS_TO_FIT_ON)), {}),
            shards=self._shards,
            words_a_batch=batch_size(self.passes * self.text.characters),
            dropout=_DROPOUT,
            rate=_RATE,
        )

    def _shards(self, nlp: Language, n_done: int) -> Iterator[Shard]:
        tables = get_extractor(nlp.get_pipe(NAME).model).tables  # type: ignore[attr-defined]
        for stretch in itertools.islice(self.text.stretches(_CHARACTERS_A_SHARD), n_done, None):
            examples, rng = self._examples(stretch.texts, tables), random.Random(self.seed)
            passes = (rng.sample(examples, len(examples)) for _ in range(self.passes))
            yield Shard(list(itertools.chain(*passes)), stretch.start, stretch.end)

    def _examples(self, texts: list[Text], tables: Mapping[str, object]) -> list[Example]:
        return [Example(doc, doc) for doc in self.maker.with_targets(self.text.docs(texts), tables)]


def _choose_encoder(choice: Place | None, lang: str) -> str | None:
    if choice == "none":
        return None
    require("spacy_transformers", to="reconstruct an encoder's states")
    return default_encoder(lang) if choice is None else str(choice)


def _config(recipe: Recipe, targets: dict[str, Any], overrides: Mapping[str, Any]) -> Config:
    config, _ = recipe.unfitted()
    layer_with("features", config)["features"].update(targets)
    # It must do without sentence bounds too, so half of them are ignored.
    config["components"][NAME].update(join_sentences=0.5, mixed_precision=True)
    try:
        return util.load_config_from_str(
            config.to_str(interpolate=False), overrides=dict(overrides)
        )
    except ValueError as error:
        raise InputError(f"The overrides cannot be used. {error}") from None


def _publish(nlp: Language, scratch: Path, folder: Path) -> None:
    """Other entries of the output folder are left alone."""
    nlp.get_pipe_config(NAME)["mixed_precision"] = False  # which a model from it would inherit
    scrubbed(nlp).to_disk(saved := scratch / "base")
    write_notices(nlp.meta, saved)
    for name in _ENTRIES:
        if (saved / name).exists():
            with atomic_output(folder / name) as draft:
                (saved / name).rename(draft)
