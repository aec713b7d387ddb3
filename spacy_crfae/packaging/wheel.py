"""A trained pipeline as a wheel, with only what prediction needs."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import srsly
from packaging.version import InvalidVersion, Version
from spacy.cli.package import package as spacy_package
from spacy.language import Language
from spacy.util import get_package_version

from spacy_crfae.atomic import atomic_output
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import wraps_torch
from spacy_crfae.features.gazetteer import Gazetteer
from spacy_crfae.features.gazetteer_sources import builtin_gazetteer
from spacy_crfae.features.kinds import predicted_attrs, read_anything
from spacy_crfae.messages import warn
from spacy_crfae.model.layer import get_extractor, get_lexicon, get_shim
from spacy_crfae.packaging.model_card import Measurement, write_card
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer
from spacy_crfae.pipeline.credits import NOTICE_FILES, write_notices
from spacy_crfae.pipeline.requirements import FULL, SLIM, requiring
from spacy_crfae.pipeline.scrubbing import scrubbed
from spacy_crfae.pipeline.storage import TRAINED_ON
from spacy_crfae.pipeline.upstream import Upstream
from spacy_crfae.vectors.shrinking import shrink_table
from spacy_crfae.vectors.table import VectorTable

_SCORES = ("ents_p", "ents_r", "ents_f", "ents_per_type")
# From this version on, setuptools builds a wheel with no other package.
_SELF_SUFFICIENT_SETUPTOOLS = Version("70.1")


def name_package(nlp: Language, name: str | None, version: str | None) -> str:
    """Put both in the meta, and return the name of the package's folder."""
    name, version = name or nlp.meta["name"], version or nlp.meta["version"]
    if not re.fullmatch(r"[A-Za-z]\w*(?<!_)", name, re.ASCII):
        raise InputError(f"--name takes letters, digits and _, as in my_model; got '{name}'.")
    try:
        version = str(Version(version))
    except InvalidVersion:
        raise InputError(f"--version must be a number such as 1.0.0; got '{version}'.") from None
    nlp.meta.update(name=name.removeprefix(f"{nlp.lang}_"), version=version)
    return f"{nlp.lang}_{nlp.meta['name']}-{version}"


def check_slim(nlp: Language) -> None:
    for name, component in nlp.components:
        if wraps_torch(component):
            raise InputError(f"--slim cannot be used, because '{name}' needs torch to predict.")


def drop_training_components(nlp: Language) -> list[str]:
    """Remove the disabled components that made reconstruction targets, and return their names."""
    feeders = set()
    for component in _ours(nlp):
        features = get_extractor(component.model).features(training=True).values()
        upstream = Upstream(nlp, component)
        feeders |= upstream.names_for(predicted_attrs(features), everything=read_anything(features))
    dropped: list[str] = []
    for name, pipe in reversed(nlp.components):  # listeners come after what they listen to
        is_listened_to = set(getattr(pipe, "listening_components", ())).difference(dropped)
        if name in feeders and name in nlp.disabled and not is_listened_to:
            dropped.insert(0, name)
    for name in dropped:
        nlp.remove_pipe(name)
    training = nlp.config["training"]
    for key in ("frozen_components", "annotating_components"):
        training[key] = [name for name in training[key] if name not in dropped]
    return dropped


def shrink_vectors(nlp: Language, megabytes: float) -> None:
    owners = [one for one in _ours(nlp) if isinstance(get_lexicon(one.model).vectors, VectorTable)]
    if not owners:
        raise InputError(
            "--vectors-mb shrinks the table that crfae_ner keeps when it is trained with "
            "--vectors, and this pipeline has none."
        )
    for component in owners:
        lexicon: Any = get_lexicon(component.model)
        lexicon.vectors = shrink_table(lexicon.vectors, megabytes=megabytes / len(owners))
        get_shim(component.model).drop_caches()
        if component.guarantee:
            component.guarantee = None
            warn(
                "Other vectors void the guarantee of recall. Calibrate the packaged pipeline anew."
            )


def users_lists(nlp: Language) -> list[str]:
    """Name the parts that hold the user's own terms and patterns, which prediction needs."""
    found = [
        f"the patterns of {name}"
        for name in nlp.component_names
        if nlp.get_pipe_meta(name).factory.endswith(("entity_ruler", "span_ruler"))
    ]
    builtin = builtin_gazetteer().keys
    for component in _ours(nlp):
        for name, table in get_extractor(component.model).tables.items():
            if isinstance(table, Gazetteer) and (table.patterns or len(table.keys) != len(builtin)):
                found.append(f"the terms and patterns of the gazetteer '{name}'")
    return found


def build_package(
    nlp: Language,
    target: Path,
    *,
    slim: bool,
    measure: Callable[[Language], Measurement | None],
    code: Path | None,
) -> Path:
    """Write the package's folder as `spacy package` does, and return the wheel in it."""
    with atomic_output(target) as draft:
        saved = draft.with_name("pipeline")
        scrubbed(nlp).to_disk(saved)
        for record in saved.glob(f"*/{TRAINED_ON}"):
            record.unlink()
        measured = measure(nlp)
        # Scores from training may be of other weights or vectors, and name no data.
        scores = {key: measured.scores[key] for key in _SCORES} if measured else {}
        srsly.write_json(saved / "meta.json", nlp.meta | {"performance": scores})
        for name in NOTICE_FILES:
            if nlp.path and (nlp.path / name).is_file():
                shutil.copy(nlp.path / name, saved)
        write_notices(nlp.meta, saved)
        (saved / "README.md").write_text(write_card(nlp, measured, slim=slim), encoding="utf-8")
        spacy_package(saved, draft.parent, code_paths=[code] if code else [], create_sdist=False)
        # spaCy has just added whichever of our distributions is installed here.
        meta: Any = srsly.read_json(draft / "meta.json")
        meta["requirements"] = requiring(SLIM if slim else FULL, meta["requirements"], set())
        srsly.write_json(draft / "meta.json", meta)
        _build_wheel(draft)
    return next(target.glob("dist/*.whl"))


def _build_wheel(folder: Path) -> None:
    command = [sys.executable, "-m", "build", "--wheel", str(folder)]
    if Version(get_package_version("setuptools") or "0") >= _SELF_SUFFICIENT_SETUPTOOLS:
        command.append("--no-isolation")  # so that nothing is downloaded
    result = subprocess.run(command, capture_output=True, text=True, cwd=folder.parent)
    if result.returncode:
        raise InputError(
            f"The wheel could not be built:\n{(result.stdout + result.stderr)[-2000:]}"
        )
    shutil.rmtree(folder / "build", ignore_errors=True)  # a second copy of the weights


def _ours(nlp: Language) -> list[CRFAEEntityRecognizer]:
    return [pipe for _, pipe in nlp.components if isinstance(pipe, CRFAEEntityRecognizer)]
