"""The trained student, written into its package."""

import shutil
from dataclasses import replace
from pathlib import Path

from spacy.language import Language

from pipelines.recipe.fine_types import PREFIX
from pipelines.recipe.language import ReadyPipeline
from spacy_crfae.atomic import atomic_output
from spacy_crfae.evaluation.loading import find_component
from spacy_crfae.model.layer import get_extractor, get_shim
from spacy_crfae.model.weights import array_shapes
from spacy_crfae.pipeline.credits import NOTICE_FILES
from spacy_crfae.pipeline.scrubbing import scrubbed
from spacy_crfae.pipeline.storage import TRAINED_ON
from spacy_crfae.pipeline.trained_on import READY_NAME
from spacy_crfae.workflow.presets import NAME, layer_with

_META = {
    "name": READY_NAME,
    "author": "The spacy_crfae project",
    "spacy_version": ">=3.8.7,<3.9.0",
    # Either distribution serves, and the scores belong with their data in the model card.
    "requirements": [],
    "performance": {},
}


def publish(student: Language, ready: ReadyPipeline, package: Path | None = None) -> None:
    notices = [(ready.folder / name).read_text(encoding="utf-8") for name in NOTICE_FILES]
    student.meta.update(_META, **ready.meta, notices=notices)  # which its heirs take over
    # These suit only the recipe's own text, and a user may go on training the component.
    student.get_pipe_config(NAME).update(mixed_precision=False, vary_case=0.15)
    _shrink(student)
    modules = (package or ready.folder) / ready.name
    with atomic_output(folder := modules / f"{ready.name}-{ready.meta['version']}") as draft:
        scrubbed(student).to_disk(draft)
        (draft / NAME / TRAINED_ON).unlink()
    shutil.copy(folder / "meta.json", modules)
    for earlier in set(modules.glob(f"{ready.name}-*")) - {folder}:
        shutil.rmtree(earlier)


def _shrink(student: Language) -> None:
    """Round the weights to half precision, and drop the heads for fine types."""
    model = find_component(student).model
    shim, tables = get_shim(model), get_extractor(model).tables
    for name in [name for name in tables if name.startswith(PREFIX)]:
        del tables[name], layer_with("features", student.config)["features"][name]
    weights = shim.weights.in_half_precision()
    sizes = replace(weights.sizes, features={name: weights.sizes.features[name] for name in tables})
    arrays = {name: weights.arrays[name] for name in array_shapes(weights.settings, sizes)}
    shim.set_weights(replace(weights, sizes=sizes, arrays=arrays))
