"""Raw text with a teacher's labels. A teacher is any pipeline that puts entities on Docs."""

import hashlib
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, DocBin, SpanGroup
from spacy.vocab import Vocab
from tqdm import tqdm

from spacy_crfae.corpus.reading import write_docs
from spacy_crfae.corpus.report import measure
from spacy_crfae.corpus.source import shown
from spacy_crfae.corpus.symbol_runs import TOO_MANY_SYMBOLS, stalls_tokenizer
from spacy_crfae.coverage import SOFT_SPANS_KEY, set_coverage
from spacy_crfae.errors import InputError
from spacy_crfae.evaluation.loading import entity_finders, entity_labels, nested_key, wraps_torch
from spacy_crfae.hashing import digest_path
from spacy_crfae.messages import say
from spacy_crfae.nesting import NESTED_KEY, labels_in
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer
from spacy_crfae.workflow.sources.variation import Variation

_CHARACTERS_A_PART = 50_000
_TEACHER_BATCH = 16
_MAX_GOLD_COPIES = 4
_LEAST_PROBABILITY = 0.01
# Varying pays only where the gold data is scarce. docs/benchmarks.md has the runs.
_MIN_COPIES_TO_VARY = 3
_MAX_GOLD_WORDS_TO_VARY = 100_000


def with_labelled_text(
    gold: list[Doc], teacher: Language, raw: list[Doc], cache: Path, *, nested: bool
) -> list[Doc]:
    wanted = labels_in(gold, nested=nested)
    return mix(gold, labelled_by(teacher, raw, cache, wanted=wanted, nested=nested), nested=nested)


def labelled_by(
    teacher: Language, raw: list[Doc], cache: Path, *, wanted: set[str], nested: bool
) -> list[Doc]:
    """Keep the `wanted` labels, or all if there are none. What it leaves unset stays unknown."""
    docs = label_texts(teacher, [doc.text for doc in raw], cache, raw[0].vocab)
    if nested and not any(NESTED_KEY in doc.spans for doc in docs):
        raise InputError(f'--nested needs a teacher that fills the span group "{NESTED_KEY}".')
    if not (found := labels_in(docs, nested=nested)):
        raise InputError(
            f"The teacher, which has {teacher.pipe_names}, found no entities in this text. Give "
            "more text, or another teacher."
        )
    known = found | entity_labels(teacher)
    if wanted and known.isdisjoint(wanted):
        raise InputError(
            f"The teacher's labels are {sorted(known)}, and the data's are {sorted(wanted)}. "
            "Rename the data's with --map-labels, or train a teacher on it with --distill."
        )
    for doc in docs if wanted else ():
        others = [span for span in doc.ents if span.label_ not in wanted]
        doc.set_ents([], outside=others, default="unmodified")
        if NESTED_KEY in doc.spans:
            doc.spans[NESTED_KEY] = [one for one in doc.spans[NESTED_KEY] if one.label_ in wanted]
        if wanted - known:
            set_coverage(doc, wanted & known)
            doc.spans.pop(SOFT_SPANS_KEY, None)  # which would rule the other labels out
    if wanted - known:
        say(f"The teacher lacks {sorted(wanted - known)}, so its text says nothing of those.")
    say(f"The teacher labelled {measure(docs)}")
    return [doc for doc in docs if doc.has_annotation("ENT_IOB") or NESTED_KEY in doc.spans]


def label_texts(teacher: Language, texts: list[str], cache: Path, vocab: Vocab) -> list[Doc]:
    """Parts are saved under a hash of their text and their teacher, and never labelled twice."""
    for text in texts:
        if stalls_tokenizer(text, teacher):
            raise InputError(f"In the text that begins {shown(text)}: {TOO_MANY_SYMBOLS}.")
    docs: list[Doc] = []
    lengths, finders = list(map(len, texts)), map(teacher.get_pipe, entity_finders(teacher))
    numbers = (total // _CHARACTERS_A_PART for total in itertools.accumulate([0, *lengths]))
    with (
        listing_probabilities(list(finders)) as is_soft,
        tqdm(total=sum(lengths), desc="Labelling", unit="char", unit_scale=True) as bar,
    ):
        fingerprint = _fingerprint(teacher), is_soft
        for _, some in itertools.groupby(zip(numbers, texts, strict=False), lambda pair: pair[0]):
            part = [text for _, text in some]
            path = cache / f"{hashlib.sha256(repr((fingerprint, part)).encode()).hexdigest()}.spacy"
            if not path.exists():
                sentences = Sentencizer().pipe(map(teacher.make_doc, part))
                labelled = teacher.pipe(sentences, batch_size=_TEACHER_BATCH)
                write_docs((with_teachers_spans(teacher, doc) for doc in labelled), path)
            docs += DocBin().from_disk(path).get_docs(vocab)
            bar.update(sum(map(len, part)))
    return docs


def mix(gold: list[Doc], labelled: list[Doc], *, nested: bool) -> list[Doc]:
    """Return the gold Docs, copies that keep them from being drowned, and the labelled ones."""
    gold_words = sum(map(len, gold))
    copies = round(sum(map(len, labelled)) / gold_words)
    is_scarce = copies >= _MIN_COPIES_TO_VARY and gold_words <= _MAX_GOLD_WORDS_TO_VARY
    # Swapping a name would lose the entities inside it.
    if nested or not is_scarce:
        return gold * min(max(copies, 1), _MAX_GOLD_COPIES) + labelled
    variation = Variation(gold + labelled)
    varied = list(map(variation.with_other_names, gold * (min(copies, _MAX_GOLD_COPIES) - 1)))
    return gold + varied + labelled


@contextmanager
def listing_probabilities(finders: list) -> Iterator[bool]:
    """Have a lone, flat crfae_ner list its runners-up within this block, and tell if it does."""
    match finders:
        case [CRFAEEntityRecognizer(nested=False) as component]:
            earlier = component.candidates_key, component.candidates_threshold
            component.candidates_key = SOFT_SPANS_KEY
            component.candidates_threshold = _LEAST_PROBABILITY
            try:
                yield True
            finally:
                component.candidates_key, component.candidates_threshold = earlier
        case _:
            yield False


def with_teachers_spans(teacher: Language, doc: Doc) -> Doc:
    """Put nested spans, and all likely spans with their probabilities, where training looks."""
    if (key := nested_key(teacher)) not in (None, NESTED_KEY):
        doc.spans[NESTED_KEY] = doc.spans.pop(key)
    if SOFT_SPANS_KEY in doc.spans:
        spans = [*doc.ents, *doc.spans[SOFT_SPANS_KEY]]
        attrs = {"scores": [span._.crfae_score or 1.0 for span in spans]}
        doc.spans[SOFT_SPANS_KEY] = SpanGroup(doc, name=SOFT_SPANS_KEY, attrs=attrs, spans=spans)
    return doc


def _fingerprint(teacher: Language) -> str:
    """The pipeline may have changed since it was loaded, so its folder alone would not do."""
    digest = hashlib.sha256(repr([teacher.pipe_names, teacher.config["components"]]).encode())
    left_out = ["vocab", "meta.json", "config.cfg"]
    if teacher.path and teacher.path.exists():
        # The bytes of a torch model differ from one process to the next.
        digest.update(digest_path(teacher.path).encode())
        left_out += [name for name, pipe in teacher.components if wraps_torch(pipe)]
    digest.update(teacher.to_bytes(exclude=left_out))
    return digest.hexdigest()
