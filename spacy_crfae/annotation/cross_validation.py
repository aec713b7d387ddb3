"""Evidence on a corpus from models that have not seen the part that they judge."""

import random
from collections import defaultdict
from pathlib import Path

from spacy.tokens import Doc
from wasabi import msg

from spacy_crfae.annotation.evidence import Evidence, gather_evidence
from spacy_crfae.corpus.records import SourcedDoc
from spacy_crfae.corpus.splitting import split_doc
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import find_component, load_pipeline
from spacy_crfae.hashing import text_key
from spacy_crfae.workflow.job import TrainingJob
from spacy_crfae.workflow.output import MODEL
from spacy_crfae.workflow.presets import PresetOptions

_DOCUMENTS_A_FOLD = 5


def in_enough_pieces(gold: list[SourcedDoc], folds: int) -> list[SourcedDoc]:
    """Cut the documents into sentences if they are too few to share out."""
    if len(gold) >= _DOCUMENTS_A_FOLD * folds:
        return gold
    pieces = []
    for doc, place, lines in gold:
        first = 0
        for piece in split_doc(doc, 1):
            pieces.append(SourcedDoc(piece, place, lines and lines[first : first + len(piece)]))
            first += len(piece)
    return pieces


def cross_validate(
    docs: list[Doc], choices: PresetOptions, folder: Path, *, folds: int, gpu_id: int
) -> list[Evidence]:
    copies = defaultdict(list)
    for number, doc in enumerate(docs):
        copies[text_key(doc.text)].append(number)
    groups = random.Random(choices.seed).sample(list(copies.values()), len(copies))
    groups.sort(key=lambda group: not any(docs[number].ents for number in group))
    if len(groups) < folds or not any(docs[number].ents for number in groups[folds - 1]):
        raise InputError(
            f"Fewer than {folds} texts have entities, which is too few to cross-validate. Give a "
            "pipeline with --model."
        )
    evidence: dict[int, Evidence] = {}
    for fold in range(folds):
        msg.divider(f"Fold {fold + 1} of {folds}")
        held = {number: docs[number] for group in groups[fold::folds] for number in group}
        rest = [doc for number, doc in enumerate(docs) if number not in held]
        splits, output = (rest, list(held.values())), folder / str(fold)
        config = choices.config_for(rest)
        TrainingJob(config, output, docs=splits, gpu_id=gpu_id, must_learn=False).run()
        nlp = load_pipeline(str(output / MODEL))
        evidence.update(
            zip(held, gather_evidence(find_component(nlp), nlp, splits[1]), strict=True)
        )
    return [evidence[number] for number in range(len(docs))]
