"""A teacher's labels on raw text, alone or mixed with gold data."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, DocBin, SpanGroup
from spacy.vocab import Vocab
from tqdm import tqdm

from spacy_crfae.corpus.reading import write_docs
from spacy_crfae.corpus.records import SOFT_SPANS_KEY
from spacy_crfae.corpus.source import shown
from spacy_crfae.corpus.symbol_runs import TOO_MANY_SYMBOLS, stalls_tokenizer
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import entity_finders, entity_labels, nested_key
from spacy_crfae.hashing import digest_path
from spacy_crfae.nesting import NESTED_KEY, all_entities
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer
from spacy_crfae.workflow.presets import measure
from spacy_crfae.workflow.variation import Variation

_CHARACTERS_A_PART = 50_000
_TEACHER_BATCH = 16
_MAX_GOLD_COPIES = 4
_LEAST_PROBABILITY = 0.01
# Varying pays only where the gold data is scarce. docs/benchmarks.md has the runs.
_MIN_COPIES_TO_VARY = 3
_MAX_GOLD_WORDS_TO_VARY = 100_000


def add_labelled_text(
    gold: list[Doc], teacher: Language, sources: list[list[str]], folder: Path
) -> list[Doc]:
    """Mix the gold Docs with each source's texts, whose labels are kept in `folder`."""
    _require_labels(teacher, gold)
    labelled = [doc for one in sources for doc in label_texts(teacher, one, folder, gold[0].vocab)]
    mixed = mix(gold, labelled)
    print(f"The teacher labelled {measure(labelled)}")
    return mixed


def label_alone(
    teacher: Language, texts: list[str], folder: Path, dev: Sequence[Doc] = ()
) -> list[Doc]:
    """Label the texts with all of the teacher's labels or, given annotated `dev`, with its own."""
    _require_labels(teacher, dev)
    if not entity_labels(teacher):
        raise InputError(f"The teacher finds no entities. It has only {teacher.pipe_names}.")
    docs = label_texts(teacher, texts, folder, teacher.vocab)
    nested = nested_key(teacher) is not None
    _keep_labels(docs, _labels(dev, nested=nested) or _labels(docs, nested=nested))
    print(f"The teacher labelled {measure(docs)}")
    if not _labels(docs):
        raise InputError("The teacher found no entities in this text. Give more, or other text.")
    return docs


def label_texts(teacher: Language, texts: list[str], folder: Path, vocab: Vocab) -> list[Doc]:
    """Parts are saved under a hash of their text and their teacher, and never labelled twice."""
    for text in texts:
        if stalls_tokenizer(text, teacher):
            raise InputError(f"In the text that begins {shown(text)}: {TOO_MANY_SYMBOLS}.")
    fingerprint = digest_path(Path(teacher.path)), _ask_for_candidates(teacher)
    docs: list[Doc] = []
    total = sum(map(len, texts))
    with tqdm(total=total, desc="Labelling", unit="char", unit_scale=True, disable=None) as bar:
        for part in _parts(texts):
            path = (
                folder / f"{hashlib.sha256(repr((fingerprint, part)).encode()).hexdigest()}.spacy"
            )
            if not path.exists():
                sentences = Sentencizer().pipe(map(teacher.make_doc, part))
                labelled = teacher.pipe(sentences, batch_size=_TEACHER_BATCH)
                write_docs(map(_with_soft_spans, labelled), path)
            docs += DocBin().from_disk(path).get_docs(vocab)
            bar.update(sum(map(len, part)))
    return docs


def mix(gold: list[Doc], labelled: list[Doc]) -> list[Doc]:
    """Return the gold Docs, copies that keep them from being drowned, and the labelled ones."""
    nested = any(NESTED_KEY in doc.spans for doc in labelled)
    _keep_labels(labelled, _labels(gold, nested=nested))
    gold_words = sum(map(len, gold))
    copies = round(sum(map(len, labelled)) / gold_words)
    is_scarce = copies >= _MIN_COPIES_TO_VARY and gold_words <= _MAX_GOLD_WORDS_TO_VARY
    # Swapping a name would lose the entities inside it.
    if nested or not is_scarce:
        return gold * min(max(copies, 1), _MAX_GOLD_COPIES) + labelled
    variation = Variation(gold + labelled)
    varied = list(map(variation.with_other_names, gold * (min(copies, _MAX_GOLD_COPIES) - 1)))
    return gold + varied + labelled


def _ask_for_candidates(teacher: Language) -> bool:
    """Have a teacher that knows its probabilities list its runners-up, and tell if it does."""
    match [teacher.get_pipe(name) for name in entity_finders(teacher)]:
        case [CRFAEEntityRecognizer(nested=False) as component]:
            component.candidates_key = SOFT_SPANS_KEY
            component.candidates_threshold = _LEAST_PROBABILITY
            return True
    return False


def _with_soft_spans(doc: Doc) -> Doc:
    if SOFT_SPANS_KEY in doc.spans:
        spans = [*doc.ents, *doc.spans[SOFT_SPANS_KEY]]
        attrs = {"scores": [span._.crfae_score for span in spans]}
        doc.spans[SOFT_SPANS_KEY] = SpanGroup(doc, name=SOFT_SPANS_KEY, attrs=attrs, spans=spans)
    return doc


def _require_labels(teacher: Language, gold: Sequence[Doc]) -> None:
    known = entity_labels(teacher)
    if missing := sorted(_labels(gold) - known):
        raise InputError(
            f"The teacher lacks the labels {missing}, so it would teach that they do not occur. "
            f"It has {sorted(known)}. Train a teacher on this data, with --preset transformer."
        )


def _keep_labels(docs: list[Doc], labels: set[str]) -> None:
    for doc in docs:
        # This also turns tokens that a rule-based teacher left unset into O.
        doc.set_ents([span for span in doc.ents if span.label_ in labels], default="outside")
        if NESTED_KEY in doc.spans:
            doc.spans[NESTED_KEY] = [one for one in doc.spans[NESTED_KEY] if one.label_ in labels]


def _labels(docs: Sequence[Doc], *, nested: bool = False) -> set[str]:
    return {span.label_ for doc in docs for span in all_entities(doc, nested=nested)}


def _parts(texts: list[str]) -> Iterator[list[str]]:
    part: list[str] = []
    length = 0
    for text in texts:
        part.append(text)
        length += len(text)
        if length >= _CHARACTERS_A_PART:
            yield part
            part, length = [], 0
    if part:
        yield part
