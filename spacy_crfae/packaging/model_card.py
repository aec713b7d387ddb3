"""The README of a packaged pipeline. It gives only scores that were measured as it was packaged."""

import re
from dataclasses import dataclass
from typing import Any

from spacy.language import Language
from wasabi import MarkdownRenderer

from spacy_crfae.corpus.report import Counts
from spacy_crfae.evaluation.nested_scores import NESTED_SCORES
from spacy_crfae.model.layer import get_lexicon
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer
from spacy_crfae.pipeline.requirements import FULL, SLIM
from spacy_crfae.vectors.table import VectorTable


@dataclass(frozen=True, kw_only=True)
class Measurement:
    data_name: str
    size: Counts
    scores: dict[str, Any]  # from `score_pipeline`


def write_card(nlp: Language, measured: Measurement | None, *, slim: bool) -> str:
    meta, page = nlp.meta, MarkdownRenderer()
    name = f"{nlp.lang}_{meta['name']}"
    page.add(page.title(1, f"`{name}` {meta['version']}"))
    page.add(meta.get("description") or "A spaCy pipeline that finds named entities.")
    usage = (
        f'nlp = spacy.load("{name}")\n[(e.text, e.label_, e._.crfae_score) for e in nlp(text).ents]'
    )
    page.add(page.code_block(usage, "python"))
    facts = [("Needs", SLIM if slim else FULL), ("Components", ", ".join(nlp.pipe_names))]
    for component_name, component in nlp.pipeline:
        if isinstance(component, CRFAEEntityRecognizer):
            facts.append((f"Labels of {component_name}", ", ".join(component.labels)))
            facts.append((f"Word vectors of {component_name}", _describe_vectors(component)))
    sources = map(_describe_source, meta.get("sources") or [])
    facts += [
        ("Sources", "; ".join(sources)),
        ("Licence", meta["license"]),
        ("Notices", "LICENSES_SOURCES in this package" * bool(meta.get("notices"))),
        ("Author", meta["author"]),
    ]
    page.add(page.table([map(_escaped, fact) for fact in facts if fact[1]], ["", ""]))
    page.add(page.title(2, "Accuracy"))
    if measured is None:
        page.add("It was not measured when this package was built.")
    else:
        _add_scores(page, measured)
    if meta.get("notes"):
        page.add(meta["notes"])
    return page.text + "\n"


def _add_scores(page: MarkdownRenderer, measured: Measurement) -> None:
    scores, counts = measured.scores, measured.scores["ents_gold_counts"]
    page.add(f"The packaged pipeline was scored on {_escaped(measured.data_name)}: {measured.size}")
    prefix = NESTED_SCORES if f"{NESTED_SCORES}_f" in scores else "ents"
    overall = {key: scores[f"{prefix}_{key}"] or 0 for key in "prf"}
    rows = [
        (label, prf, counts.get(label, 0))
        for label, prf in sorted((scores[f"{prefix}_per_type"] or {}).items())
    ]
    cells = [
        [_escaped(label), *(f"{100 * prf[key]:.2f}" for key in "prf"), f"{count:,}"]
        for label, prf, count in [*rows, ("All", overall, sum(counts.values()))]
    ]
    page.add(
        page.table(
            cells, ["Label", "Precision", "Recall", "F1", "Entities"], ("l", "r", "r", "r", "r")
        )
    )
    if (error := scores["ents_calibration_error"]) is not None:
        page.add(f"The expected calibration error of its confidences there was {error:.3f}.")


def _describe_source(source: Any) -> str:
    if not isinstance(source, dict):
        return str(source)
    return ", ".join(source[key] for key in ("name", "author", "license") if source.get(key))


def _describe_vectors(component: CRFAEEntityRecognizer) -> str:
    vectors = get_lexicon(component.model).vectors
    if isinstance(vectors, VectorTable):
        quantised = (
            f", of which {len(vectors.quantised):,} are quantised" if vectors.quantised else ""
        )
        return f"{vectors.n_vectors:,} of width {vectors.width}{quantised}"
    return "those of the pipeline" if vectors else "none"


def _escaped(text: str) -> str:
    """Labels and file names stay text in Markdown. An underscore inside a word is safe."""
    return re.sub(r"([\\`*<>\[\]|&~$]|\b_|_\b)", r"\\\1", " ".join(text.split()))
