"""The figures of the report, gathered and put into its template."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jinja2
import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_crfae.annotation.audit import rank_sentences
from spacy_crfae.annotation.evidence import gather_evidence
from spacy_crfae.evaluation import findings as analysis
from spacy_crfae.evaluation.findings import Finding, Tally
from spacy_crfae.evaluation.nested_scores import NESTED_SCORES
from spacy_crfae.evaluation.scores import score_tagged, surface_f, tag_examples
from spacy_crfae.evaluation.significance import RESAMPLES, Bootstrap, Estimate, paired_p_value
from spacy_crfae.evaluation.similarity import find_sac, similarities
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer
from spacy_crfae.report.confidence import THRESHOLDS, Confidences
from spacy_crfae.report.excerpts import ExcerptWriter, context_of, evenly_spaced
from spacy_crfae.report.redaction import RedactionSection

CONFIDENT = 0.5
_EXCERPTS = 50
_HEAT_MAPS = 12


@dataclass
class System:
    name: str
    nlp: Language
    tagged: list[Example]
    findings: list[Finding]
    nested: bool

    @classmethod
    def run(cls, name: str, nlp: Language, examples: list[Example], *, nested: bool) -> "System":
        tagged = tag_examples(nlp, examples)
        return cls(name, nlp, tagged, analysis.compare(tagged, nested=nested), nested)


def render(
    systems: list[System],
    examples: list[Example],
    *,
    data_name: str,
    places: list[list[str] | str],
    train: list[Doc] | None,
    redaction: RedactionSection | None = None,
) -> str:
    """The first system is the subject, and `examples` are its untagged input."""
    subject = systems[0]
    tallies = [analysis.tally(system.findings, lambda span: span.label_) for system in systems]
    labels = sorted(set().union(*tallies))
    bootstrap = Bootstrap([example.reference for example in examples], labels)
    excerpt = ExcerptWriter(labels, places, subject.findings if subject.nested else None)
    by_kind = defaultdict(list)
    for finding in subject.findings:
        by_kind[finding.kind].append(finding)
    disagreements = _confident_disagreements(subject)
    return load_template("page.html").render(
        systems=systems,
        data_name=data_name,
        n_documents=len(examples),
        n_tokens=sum(len(example.reference) for example in examples),
        labels=labels,
        gold_counts=[tallies[0].get(label, Tally()).gold for label in labels],
        unknown_labels=sorted(label for label, counts in tallies[0].items() if not counts.gold),
        bootstrap=bootstrap,
        resamples=RESAMPLES,
        **_estimates([bootstrap.scores(system.findings) for system in systems]),
        surface_f=surface_f(subject.tagged, nested=subject.nested),
        levels=subject.nested and _levels(systems),
        lengths=_side_by_side(systems, analysis.by_length),
        novelty=train
        and _side_by_side(
            systems, lambda found: analysis.by_novelty(found, train, nested=subject.nested)
        ),
        confusion=analysis.confusion(subject.findings),
        errors=[
            (kind, len(by_kind[kind]), list(map(excerpt, evenly_spaced(by_kind[kind], _EXCERPTS))))
            for kind in analysis.ERRORS
        ],
        confident=CONFIDENT,
        n_disagreements=len(disagreements),
        disagreements=list(map(excerpt, disagreements[:_EXCERPTS])),
        confidences=Confidences.of(subject.findings),
        thresholds=THRESHOLDS,
        redaction=redaction,
        heat_maps=_heat_maps(subject, examples, excerpt),
    )


def load_template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = lambda value, sign="": f"{100 * value:{sign}.2f}"
    environment.filters["grouped"] = "{:,}".format
    return environment.get_template(name)


def _estimates(scores: list[np.ndarray]) -> dict[str, Any]:
    """Each list has an item for each label, and then one for all."""
    differences = scores[0][:, 2] - scores[1][:, 2] if scores[1:] else []  # in F1
    return {
        "estimates": [[list(map(Estimate.of, row)) for row in system] for system in scores],
        "differences": [(Estimate.of(row), paired_p_value(row)) for row in differences],
    }


def _side_by_side(
    systems: list[System], split: Callable[[list[Finding]], dict[str, Tally]]
) -> dict[str, list[Tally]]:
    splits = [split(system.findings) for system in systems]
    return {key: [one.get(key, Tally()) for one in splits] for key in sorted(set().union(*splits))}


def _levels(systems: list[System]) -> dict[str, list[Tally]]:
    def counts(prf: dict[str, float]) -> Tally:
        correct = round(prf["r"] * prf["gold"])
        return Tally(correct, round(correct / prf["p"]) if correct else 0, int(prf["gold"]))

    scores = [score_tagged(system.tagged, nested=True) for system in systems]
    return {
        name.capitalize(): [counts(one[f"{NESTED_SCORES}_{name}"]) for one in scores]
        for name in ("outer", "inner")
    }


def _confident_disagreements(system: System) -> list[Finding]:
    """List those of the sentences that `audit` finds likelier wrong than right, in its order."""
    ours = [pipe for _, pipe in system.nlp.pipeline if isinstance(pipe, CRFAEEntityRecognizer)]
    if not ours:
        return []
    docs = [example.reference for example in system.tagged]
    ranked = rank_sentences(
        gather_evidence(ours[-1], system.nlp, docs, system.tagged), nested=system.nested
    )
    return [found for one in ranked if one.score >= CONFIDENT for found in one.disagreements]


def _heat_maps(
    system: System, examples: list[Example], excerpt: ExcerptWriter
) -> list[tuple[str, list[tuple[str, float, bool]]]]:
    """Give SAC's weights around the longest gold entities, which it is meant to keep whole."""
    if (sac := find_sac(system.nlp)) is None:
        return []
    by_text = {f.gold[0].span.text: f for f in system.findings if f.gold}
    chosen = sorted(by_text.values(), key=lambda f: -len(f.gold[0].span))[:_HEAT_MAPS]
    documents = sorted({finding.document for finding in chosen})
    found = similarities(sac, system.nlp, [examples[index] for index in documents])
    weights = dict(zip(documents, found, strict=True))
    return [
        (
            excerpt.place(finding),
            [
                (token.text, weight, bool(token.ent_type))
                for token in context_of(finding)
                if not math.isnan(weight := weights[finding.document][token.i])
            ],
        )
        for finding in chosen
    ]
