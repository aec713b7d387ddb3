"""The trained student as a wheel, and as the package that this repository keeps."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import compile_suffix_regex

from pipelines.recipe.fine_types import PREFIX
from pipelines.recipe.language import ReadyPipeline
from spacy_crfae.atomic import atomic_output
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import find_component
from spacy_crfae.model.layer import get_extractor, get_shim
from spacy_crfae.model.weights import array_shapes
from spacy_crfae.packaging.wheel import build_package, name_package
from spacy_crfae.pipeline.component import trained_on
from spacy_crfae.pipeline.credits import NOTICE_FILES
from spacy_crfae.pipeline.scrubbing import scrubbed
from spacy_crfae.pipeline.storage import TRAINED_ON
from spacy_crfae.pipeline.trained_on import HAS_GOLD, READY_NAME, TrainedOn
from spacy_crfae.text.tokenizer import PERIOD_AFTER_A_YEAR
from spacy_crfae.workflow.presets import NAME, layer_with

_OURS = {
    "author": "The spacy_crfae project",
    "spacy_version": ">=3.8.7,<3.9.0",
    # Either distribution serves, and the scores belong with their data in the model card.
    "requirements": [],
    "performance": {},
    "notes": "",
}


def shrink(student: Language) -> None:
    """Round the weights to half precision, and drop what only the recipe's own text needed."""
    student.get_pipe_config(NAME).update(mixed_precision=False, vary_case=0.15)
    model = find_component(student).model
    shim, tables = get_shim(model), get_extractor(model).tables
    for name in [name for name in tables if name.startswith(PREFIX)]:
        del tables[name], layer_with("features", student.config)["features"][name]
    weights = shim.weights.in_half_precision()
    sizes = replace(weights.sizes, features={name: weights.sizes.features[name] for name in tables})
    arrays = {name: weights.arrays[name] for name in array_shapes(weights.settings, sizes)}
    shim.set_weights(replace(weights, sizes=sizes, arrays=arrays))


def end_dates_at_the_year(student: Language) -> None:
    """Where ordinals have a period, spaCy keeps "2019." whole, which would put it in the date."""
    if isinstance(student.tokenizer, Tokenizer) and len(student.make_doc("2019.")) == 1:
        suffixes = [*(student.Defaults.suffixes or ()), PERIOD_AFTER_A_YEAR]
        student.tokenizer.suffix_search = compile_suffix_regex(suffixes).search


def record_gold(student: Language, gold: list[Doc]) -> None:
    """Scores must leave out the annotation that it has learnt, though not the teacher's text."""
    (record := TrainedOn()).add(gold)
    trained_on(find_component(student)).from_bytes(record.to_bytes())
    student.meta[HAS_GOLD] = bool(gold)


def describe(
    student: Language,
    ready: ReadyPipeline,
    *,
    agreement: dict[str, Any],
    f_scores: dict[str, dict[str, float]],
    checked: set[str],
) -> None:
    """Name the student, and note what its figures measure. People marked the `checked` labels."""
    notes = [
        "It learnt from model-labelled text. On held-out passages it agrees with its teacher at "
        f"F1 {100 * (agreement['ents_f'] or 0):.1f}."
    ]
    for name, scores in f_scores.items():
        notes.append(f"On {name}, which its confidences are fitted to, F1 is {scores['All']:.1f}.")
    if not f_scores:
        notes.append(
            "No gold data was given, so that score and its confidences measure agreement with the "
            "teacher, and not accuracy."
        )
    elif unchecked := sorted(set(find_component(student).labels) - checked):
        notes.append(f"No gold data has checked {', '.join(unchecked)}.")
    version = ready.meta.get("version", "0.1.0")
    student.meta.update(name=READY_NAME, version=version, notes=" ".join(notes), performance={})


def write_wheel(student: Language, packages: Path) -> Path:
    target = packages / name_package(student, None, None)
    return build_package(student, target, slim=False, measure=lambda _: None, code=None)


def publish(student: Language, ready: ReadyPipeline, package: Path | None = None) -> None:
    if not ready.meta:
        problem = "this language has no package in the repository. Install its wheel instead."
        raise InputError.at(ready.folder, None, problem)
    notices = [(ready.folder / name).read_text(encoding="utf-8") for name in NOTICE_FILES]
    student.meta.update(_OURS, **ready.meta, notices=notices)  # which its heirs take over
    modules = (package or ready.folder) / ready.name
    with atomic_output(folder := modules / f"{ready.name}-{ready.meta['version']}") as draft:
        scrubbed(student).to_disk(draft)
        if not student.meta.get(HAS_GOLD):  # which here is public, so that its record may stay
            (draft / NAME / TRAINED_ON).unlink()
    shutil.copy(folder / "meta.json", modules)
    for earlier in set(modules.glob(f"{ready.name}-*")) - {folder}:
        shutil.rmtree(earlier)
