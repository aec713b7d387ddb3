"""Trained pipelines, as commands load and run them."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import import_file, minibatch
from spacy.vocab import Vocab
from thinc.api import Model, PyTorchShim
from tqdm import tqdm

from spacy_crfae.errors import InputError
from spacy_crfae.libraries import require
from spacy_crfae.nesting import NESTED_KEY, all_entities
from spacy_crfae.pipeline.component import CRFAEEntityRecognizer
from spacy_crfae.text.tokenizer import tokenizer_config


def our_components(nlp: Language) -> dict[str, CRFAEEntityRecognizer]:
    return {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, CRFAEEntityRecognizer)}


def find_component(nlp: Language, name: str | None = None) -> CRFAEEntityRecognizer:
    """Return the pipeline's crfae_ner. `name` is needed only where it has several."""
    if not (ours := our_components(nlp)):
        raise InputError(f"This pipeline has no crfae_ner, only {nlp.pipe_names}.")
    if name is None and len(ours) == 1:
        (name,) = ours
    if name not in ours:
        raise InputError(f"--component must be one of {list(ours)}.")
    return ours[name]


def load_pipeline(
    source: str, *, code: Path | None = None, gpu_id: int = -1, lang: str | None = None
) -> Language:
    """Load a pipeline as the options --code, --gpu-id and --lang of a command ask."""
    import_code(code)
    use_gpu(gpu_id)
    try:
        nlp = spacy.load(source)
    except OSError as error:
        raise InputError(
            f"'{source}' is not a pipeline that spaCy can load. Name an installed package, or a "
            f"folder such as model-best. spaCy says: {error}"
        ) from None
    if lang not in (None, nlp.lang):
        raise InputError(
            f"--lang {lang} contradicts '{source}', whose own tokenizer is for {nlp.lang}. "
            "Leave --lang out."
        )
    return nlp


def import_code(path: Path | None) -> None:
    if path is not None:
        try:
            import_file("python_code", path)
        except Exception as error:  # it is anyone's code
            problem = f"this code cannot be run ({type(error).__name__}: {error})."
            raise InputError.at(path, None, problem) from None


def blank_pipeline(lang: str, vocab: Vocab | bool = True) -> Language:
    """It has the tokenizer that `train` gives a pipeline in this language."""
    try:
        ours = tokenizer_config(lang)
        return spacy.blank(lang, vocab=vocab, config={"nlp": {"tokenizer": ours}} if ours else {})
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise InputError(
            f"--lang {lang} cannot be used. Give a language code such as en or de, or xx for any "
            f"language. spaCy says: {error}"
        ) from None


def use_gpu(gpu_id: int) -> None:
    """Have pipelines that are made from now on use this GPU. A negative number changes nothing."""
    if gpu_id >= 0:
        require("torch", to="use a GPU")
        try:
            spacy.require_gpu(gpu_id)
        except (ValueError, RuntimeError, AssertionError) as error:  # Thinc's, CuPy's and torch's
            spacy.require_cpu()
            cause = " ".join(str(error).split()).rstrip(".")
            raise InputError(
                f"--gpu-id {gpu_id} cannot be used ({cause}). It needs an NVIDIA GPU of that "
                "number, and CuPy. Leave it out to use the CPU."
            ) from None


def entity_finders(nlp: Language) -> list[str]:
    """Name the components that set `doc.ents`."""
    return [name for name in nlp.pipe_names if "doc.ents" in nlp.get_pipe_meta(name).assigns]


def wraps_torch(component: object) -> bool:
    layers = model.walk() if isinstance(model := getattr(component, "model", None), Model) else ()
    return any(isinstance(shim, PyTorchShim) for layer in layers for shim in layer.shims)


def entity_labels(nlp: Language) -> set[str]:
    return {label for name in entity_finders(nlp) for label in nlp.pipe_labels.get(name, ())}


def nested_key(nlp: Language) -> str | None:
    """Name the span group of a pipeline's nested entities, if it finds such."""
    ours = reversed(our_components(nlp).values())
    return next((pipe.spans_key for pipe in ours if pipe.nested), None)


def pipeline_entities(nlp: Language, doc: Doc) -> Sequence[Span]:
    key = nested_key(nlp)
    return all_entities(doc, nested=key is not None, key=key or NESTED_KEY)


def batches_for(
    component: CRFAEEntityRecognizer, nlp: Language, docs: list[Doc]
) -> Iterator[list[Doc]]:
    """Batch the Docs in order, as the component would receive them from the ones before it."""
    prepared = up_to(component, nlp, docs)
    progress = tqdm(prepared, total=len(docs), unit=" docs", disable=None, leave=False)
    return minibatch(progress, nlp.batch_size)


def up_to(
    component: CRFAEEntityRecognizer, nlp: Language, texts: Iterable[str | Doc]
) -> Iterator[Doc]:
    """Run only the components that come before this one."""
    later = list(itertools.dropwhile(lambda name: name != component.name, nlp.pipe_names))
    return nlp.pipe(texts, disable=later)
