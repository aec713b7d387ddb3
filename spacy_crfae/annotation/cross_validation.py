"""Evidence on a corpus from models that have not seen the part that they judge."""

import random
from collections import defaultdict

from spacy.tokens import Doc
from wasabi import msg

from spacy_crfae.annotation.evidence import Evidence, gather_evidence
from spacy_crfae.corpus.records import SourcedDoc
from spacy_crfae.corpus.splitting import split_doc
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import find_component
from spacy_crfae.hashing import text_key
from spacy_crfae.workflow.recipe import Recipe
from spacy_crfae.workflow.train import train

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


def cross_validate(docs: list[Doc], recipe: Recipe, *, folds: int, gpu_id: int) -> list[Evidence]:
    copies = defaultdict(list)
    for number, doc in enumerate(docs):
        copies[text_key(doc.text)].append(number)
    groups = random.Random(recipe.seed).sample(list(copies.values()), len(copies))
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
        judged, config = list(held.values()), recipe.config_for(rest)
        nlp = train(rest, dev=judged, config=config, gpu_id=gpu_id)
        evidence.update(zip(held, gather_evidence(find_component(nlp), nlp, judged), strict=True))
    return [evidence[number] for number in range(len(docs))]
