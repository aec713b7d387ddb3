"""Train a preset, changed by any settings, on a converted corpus, and record what it scores.

It prints only what a choice may rest on: dev, dev in other cases, and text from outside the corpus.
The test scores go into the record unseen.
"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc

import spacy_crfae
from benchmarks._results import RecordName, save_run
from benchmarks.transfer import shared_label_f
from spacy_crfae.cli.overrides import parse_overrides
from spacy_crfae.corpus.raw_text import unannotated_doc
from spacy_crfae.corpus.readers import make_example
from spacy_crfae.corpus.reading import read_docs
from spacy_crfae.evaluation.loading import import_code
from spacy_crfae.evaluation.scores import score_pipeline
from spacy_crfae.evaluation.similarity import side_task_accuracy
from spacy_crfae.experiments.configs import override
from spacy_crfae.experiments.data import Data
from spacy_crfae.experiments.record import RunRecord
from spacy_crfae.features.casing import CASES, in_case
from spacy_crfae.workflow.output import LABELLED, METRICS, MODEL
from spacy_crfae.workflow.recipe import Recipe
from spacy_crfae.workflow.sources.teacher import with_labelled_text

# For a model of CoNLL-2003: each set's file under --other-text, and its labels as the model's.
OTHER_TEXT = {
    "wikigold": (
        "wikigold/wikigold.conll.txt",
        {one: one for one in ("PER", "LOC", "ORG", "MISC")},
    ),
    "wnut17": ("wnut17/emerging.dev.conll", {"person": "PER", "location": "LOC"}),
}


def main(
    corpus: str,
    preset: str,
    record: RecordName,
    seed: int = 0,
    share: Annotated[float, typer.Option(help="The share of the training data to use.")] = 1.0,
    raw_rest: Annotated[bool, typer.Option(help="Give it the rest as raw text.")] = False,
    teacher: Annotated[
        str | None, typer.Option(help="A preset that learns the share, and labels the rest.")
    ] = None,
    train: Annotated[
        Path | None, typer.Option(help="Other training data, such as distilled.")
    ] = None,
    steps: int | None = None,
    vectors: str = "vectors/table.npz",
    base: Annotated[str, typer.Option(help="With the preset `base`, its own model.")] = "none",
    settings: Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE")] = None,
    without: Annotated[
        list[str] | None, typer.Option(help="An extension to take off the model: SAC or CRFAE.")
    ] = None,
    cases: Annotated[bool, typer.Option(help="Score dev in other cases too.")] = False,
    other_text: Annotated[Path | None, typer.Option(help="The folder of OTHER_TEXT.")] = None,
    keep: Annotated[Path | None, typer.Option(help="A folder to leave the pipeline in.")] = None,
    code: Path | None = None,
) -> None:
    if teacher and not raw_rest:
        raise typer.BadParameter("--teacher needs --raw-rest, for the text to label.")
    import_code(code)
    blank, folder = spacy.blank("en"), Path("corpus", corpus)
    paths = train or folder / "train.spacy", folder / "dev.spacy", folder / "test.spacy"
    everything, dev, test = (list(read_docs(path, blank)) for path in paths)
    gold = Data(train=everything, dev=dev, test=test, vectors=None).sample(share, seed)
    rest = set(everything).difference(gold) if raw_rest else set()
    raw = [unannotated_doc(doc, blank, paths[0]) for doc in everything if doc in rest]
    named = None if preset == "base" else preset
    choices = Recipe.chosen(named, vectors, base, lang="en", steps=steps, seed=seed)
    docs = gold
    if teacher:
        kept = Path("training", corpus, f"{teacher}-{share}-{seed}")
        if not (kept / METRICS).exists():
            spacy_crfae.train(
                gold, dev=dev, output=kept, preset=teacher, vectors=vectors, seed=seed
            )
        larger = spacy.load(kept / MODEL)
        docs, raw = with_labelled_text(gold, larger, raw, kept / LABELLED, nested=False), []
    config, changes = choices.config_for(docs, raw), parse_overrides(settings or [])
    config["training"]["patience"] = 0
    component = config["components"]["crfae_ner"]
    component["model"] = _without(component["model"], without or [])
    for name, value in changes.items():
        override(config, name, value)
    nlp = spacy_crfae.train(
        docs, dev=dev, raw_text=raw or None, config=config, output=keep, overwrite=True
    )
    found = RunRecord.measure(
        nlp, test, variant=Path(record).name, seed=seed, train_words=sum(map(len, gold))
    )
    seen = _other_scores(nlp, dev, cases=cases, other_text=other_text)
    details = {"corpus": corpus, "preset": preset, "settings": changes, **seen}
    details |= {"without": without} if without else {}
    save_run(record, replace(found, details=details))
    figures = (f"{name} {100 * f:.2f}" for name, f in {"dev_f": found.dev_f, **seen}.items())
    print(f"Recorded {record}-{seed}:", *figures)


def _without(model: dict[str, Any], extensions: list[str]) -> dict[str, Any]:
    if "base" not in model:
        return model
    base = _without(model["base"], extensions)
    return base if model["@architectures"].split(".")[1] in extensions else {**model, "base": base}


def _other_scores(
    nlp: Language, dev: list[Doc], *, cases: bool, other_text: Path | None
) -> dict[str, Any]:
    scores = {}
    for name, case in CASES.items() if cases else ():
        examples = [make_example(nlp, in_case(doc, case)) for doc in dev]
        scores[f"dev_{name}_f"] = score_pipeline(nlp, examples)["ents_f"]
    for name, (file, labels) in OTHER_TEXT.items():
        if other_text:
            scores[f"{name}_f"] = shared_label_f(nlp, other_text / file, labels)
    if accuracy := side_task_accuracy(nlp, [make_example(nlp, doc) for doc in dev]):
        scores["dev_side_task_accuracy"] = accuracy
    return scores
