"""The threshold that reaches a recall, saved in a component."""

from collections.abc import Collection

from spacy.language import Language
from spacy.tokens import Doc

from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.fairness import Seen
from spacy_crfae.evaluation.loading import find_component
from spacy_crfae.messages import say, warn
from spacy_crfae.overlap import CHANCE_OVERLAP, seen_share
from spacy_crfae.pipeline.guarantee import Guarantee
from spacy_crfae.redaction.recall import RecallCurve
from spacy_crfae.redaction.redactor import Redactor

# Documents of one kind share stock phrases, so one counts as trained on only beyond this share.
_MOST_SEEN = 0.5


def calibrate_recall(
    nlp: Language,
    docs: list[Doc],
    recall: float,
    *,
    hide: Collection[str] | None,
    component: str | None = None,
) -> str:
    """Give the component its guarantee, and describe it."""
    if not 0 < recall < 1:
        raise InputError(f"--recall must be above 0 and below 1, such as 0.95; got {recall:g}.")
    docs, ner = _unseen(nlp, docs), find_component(nlp, component)
    ner.guarantee = None
    redactor = Redactor(nlp, hide=hide, component=component)
    curve = RecallCurve.of(redactor, docs)
    own = curve.at(curve.threshold_for(recall))
    ner.guarantee = Guarantee(
        recall=recall,
        threshold=own.threshold,
        labels=redactor.labels,
        counted=curve.labels,
        documents=len(curve.counted),
    )
    cost = f"That hides {own.hidden:.1%} of all words"
    if (whole := Redactor(nlp, component=component)).labels != redactor.labels:
        share = RecallCurve.of(whole, docs).at(own.threshold).hidden
        cost += f" with --hide {','.join(redactor.labels)}, and {share:.1%} with every label"
    return (
        f"Guaranteed: {ner.guarantee} It says nothing of text of another kind.\n"
        f"The threshold is {own.threshold:.3g}. {cost}."
    )


def _unseen(nlp: Language, docs: list[Doc]) -> list[Doc]:
    seen = Seen.by(nlp)
    unseen = [doc for doc in docs if seen_share([doc], seen) <= _MOST_SEEN]
    if (count := len(docs) - len(unseen)) > CHANCE_OVERLAP * len(docs):
        raise InputError(
            f"The pipeline was trained on {count:,} of these {len(docs):,} documents, so a "
            "guarantee from them would be false. Give annotation that it has not seen."
        )
    if count:
        say(f"Documents that are left out, because the pipeline was trained on them: {count:,}.")
    if not seen.is_complete:
        warn(
            "This pipeline has no full record of its training text. None of it may be in the data."
        )
    return unseen
