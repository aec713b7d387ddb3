"""`spacy_crfae.train`, which every command and script that trains goes through."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from spacy import util
from spacy.language import Language
from thinc.api import Config
from wasabi import msg

from spacy_crfae.atomic import protect_inputs
from spacy_crfae.corpus.options import ReadOptions
from spacy_crfae.evaluation.loading import import_code, load_pipeline, use_gpu
from spacy_crfae.libraries import require
from spacy_crfae.protection import check_paths
from spacy_crfae.workflow import output as layout
from spacy_crfae.workflow.bases import is_nested
from spacy_crfae.workflow.conclusion import Conclusion
from spacy_crfae.workflow.job import TrainingData, TrainingJob
from spacy_crfae.workflow.options import check_combination, language_of, load_whole_config
from spacy_crfae.workflow.recipe import Recipe, find_vectors
from spacy_crfae.workflow.sources.gathering import Sources
from spacy_crfae.workflow.sources.gold import Annotation
from spacy_crfae.workflow.sources.patterns import add_patterns_feature
from spacy_crfae.workflow.sources.raw_text import RawText
from spacy_crfae.workflow.teaching import Lesson

Place = str | PathLike
# In the teacher's folder, this file has the hash of the job that trained it.
_TEACHER_JOB = "job"


def train(
    data: Annotation | None = None,
    *,
    output: Place | None = None,
    dev: Annotation | None = None,
    annotates: str | Sequence[str] = (),
    lang: str | None = None,
    preset: str | None = None,
    config: Place | Config | None = None,
    base: Place | Language | None = None,
    teach: bool = False,
    component: str | None = None,
    vectors: Place | None = None,
    vectors_mb: float | None = None,
    raw_text: RawText | None = None,
    patterns: Place | Sequence[Place] = (),
    entity_share: float | None = None,
    teacher: Place | Language | None = None,
    labelled: Place | None = None,
    distill: bool = False,
    encoder: Place | None = None,
    refit: bool = False,
    learning_curve: bool = False,
    steps: int | None = None,
    seed: int = 0,
    gpu_id: int = -1,
    overwrite: bool = False,
    code: Place | None = None,
    format: str | None = None,
    word_column: int | str | None = None,
    tag_column: int | str | None = None,
    labels: Sequence[str] | None = None,
    map_labels: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    strict: bool = False,
    reviewed: bool = False,
    keep_no_mask: bool = False,
    nested: bool = False,
) -> Language:
    """Train a pipeline, calibrate it and return it. With `output` it is saved, and can resume.

    `data` is a file or a folder of annotation, or Docs, Examples or (text, annotations) pairs. The
    keywords are the options of `spacy crfae train`, which docs/reference.md lists.
    """
    check_combination(locals())
    pattern_files = list(map(Path, [patterns] if isinstance(patterns, Place) else patterns))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "output") if output is None else Path(output)
        cache = folder / layout.LABELLED if labelled is None else Path(labelled)
        results = layout.RESULTS if config is None else layout.BARE_RESULTS
        files = [Path(one) for one in (data, dev, raw_text, config, code) if isinstance(one, Place)]
        named = [str(one) for one in (base, vectors, teacher, encoder) if isinstance(one, Place)]
        paths = {"output": folder, "labelled": cache, "files": files + pattern_files}
        check_paths({**paths, "sources": named}, [*results, layout.UNFINISHED])
        layout.check_output(folder, results, overwrite=overwrite)
        import_code(None if code is None else Path(code))
        use_gpu(gpu_id)
        if isinstance(base, Language):
            loaded, base = base, Path(scratch, "base")
            loaded.to_disk(base)
        if isinstance(teacher, Place):
            teacher = load_pipeline(str(teacher), lang=lang)
        if isinstance(config, Place):
            config = load_whole_config(Path(config))
        base, vectors, encoder = (
            None if one is None else str(one) for one in (base, vectors, encoder)
        )
        if teach:
            nested |= is_nested(str(base), component)
        if config is None:
            is_labelled = data is None or teacher is not None or distill
            recipe = Recipe.chosen(
                preset,
                vectors,
                base,
                lang=lang or language_of(data, teacher, base),
                component=component,
                vectors_mb=vectors_mb,
                steps=steps,
                seed=seed,
                encoder=None if distill else encoder,
                nested=nested,
                has_raw_text=raw_text is not None and not is_labelled,
            )
            recipe.announce_encoder()
        else:
            recipe = Recipe.behind(config)
        train_teacher = None
        if distill:
            require("spacy_transformers", to="train a teacher")
            protect_inputs(folder / layout.TEACHER, [*files, *map(Path, named)])
            larger = Recipe("transformer", lang=recipe.lang, steps=steps, seed=seed, nested=nested)
            larger = replace(larger, vectors=find_vectors(vectors, recipe.lang), encoder=encoder)
            train_teacher = partial(_train_teacher, larger, folder / layout.TEACHER, gpu_id)
        reading = format, word_column, tag_column, labels, encoding, strict
        annotates = [annotates] if isinstance(annotates, str) else annotates
        gathered = Sources(
            data=data,
            dev=dev,
            read_options=ReadOptions(
                *reading,
                map_labels=map_labels or {},
                nested=recipe.nested,
                reviewed=reviewed,
                keep_no_mask=keep_no_mask,
            ),
            annotates=annotates,
            raw_text=raw_text,
            patterns=pattern_files,
            entity_share=entity_share,
            teacher=teacher,
            labelled=cache,
        ).gather(recipe, checks=config is None, train_teacher=train_teacher)
        job_for = partial(_job, recipe, has_gold=data is not None, gpu_id=gpu_id)
        lesson = Lesson.of(recipe, gathered) if teach else None
        if lesson:
            job = lesson.job(folder)
        elif config:
            job = TrainingJob(config, gathered, folder, is_bare=True)
        else:
            job = job_for(gathered, folder)
        job = replace(job, gpu_id=gpu_id, overwrite=overwrite)
        curve_jobs = job_for if learning_curve else None
        Conclusion(job, refits=refit, job_for=curve_jobs, lesson=lesson).run()
        return load_result(folder / layout.MODEL, is_temporary=output is None)


def load_result(folder: Path, *, is_temporary: bool) -> Language:
    """A pipeline from a temporary folder keeps no tie to its files, which are about to go."""
    nlp = load_pipeline(str(folder))
    return (
        util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes()) if is_temporary else nlp
    )


def _job(
    recipe: Recipe, data: TrainingData, output: Path, *, has_gold: bool, gpu_id: int
) -> TrainingJob:
    config = recipe.config_for(data.train, data.raw)
    if data.patterns:
        add_patterns_feature(config, has_gold=has_gold)
    return TrainingJob(config, data, output, gpu_id=gpu_id, overwrite=True)


def _train_teacher(recipe: Recipe, folder: Path, gpu_id: int, data: TrainingData) -> Language:
    """A teacher that has learnt the same data in the same way is used again."""
    msg.divider("The teacher")
    job = _job(recipe, replace(data, patterns=()), folder, has_gold=True, gpu_id=gpu_id)
    note, name = folder / _TEACHER_JOB, job.name()
    if not (note.exists() and note.read_text() == name and (folder / layout.MODEL).exists()):
        note.unlink(missing_ok=True)
        Conclusion(job).run()
        note.write_text(name)
    msg.divider("The student")
    return load_pipeline(str(folder / layout.MODEL))
