"""`spacy crfae distill`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.cli import options
from spacy_crfae.cli.gold import read_checked, read_gold, split_off
from spacy_crfae.cli.group import command
from spacy_crfae.cli.read_options import ReadOptions, with_read_options
from spacy_crfae.cli.train import print_next_steps
from spacy_crfae.errors import InputError
from spacy_crfae.workflow.output import RESULTS, UNFINISHED, check_output


@command("distill", needs=["torch"], fills=[*RESULTS, UNFINISHED])
@with_read_options
def distill(
    teacher: Annotated[
        str, typer.Argument(metavar="TEACHER", help="Any spaCy pipeline that finds your labels.")
    ],
    text: Annotated[
        Path, typer.Argument(metavar="TEXT", help="Plain text or JSONL, in a file or a folder.")
    ],
    output: options.OutputFolder,
    gold: Annotated[
        Path | None, typer.Option(help="An annotated training file or folder, if you have one.")
    ] = None,
    dev: options.Dev = None,
    labelled: Annotated[
        Path | None,
        typer.Option(help="Where to keep the teacher's labels. By default, OUTPUT/labelled."),
    ] = None,
    preset: Annotated[str, typer.Option(help="The preset to train.")] = "accurate",
    vectors: options.Vectors = None,
    vectors_mb: options.VectorsMb = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    gpu_id: options.GpuId = -1,
    overwrite: options.Overwrite = False,
    code: options.Code = None,
    lang: options.ModelLang = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Train a small model on raw text that a larger one labels, and on any gold data."""
    from spacy_crfae.corpus.raw_text import read_texts
    from spacy_crfae.evaluation.loading import load_pipeline, nested_key
    from spacy_crfae.nesting import NESTED_KEY
    from spacy_crfae.workflow.distilling import add_labelled_text, label_alone
    from spacy_crfae.workflow.job import TrainingJob
    from spacy_crfae.workflow.presets import PresetOptions, find_vectors

    check_output(output, overwrite=overwrite)
    texts = read_texts(text, read_options.encoding)
    nlp = load_pipeline(teacher, code=code, gpu_id=gpu_id, lang=lang)
    if read_options.nested and nested_key(nlp) != NESTED_KEY:
        raise InputError(f'--nested needs a nested teacher, whose span group is "{NESTED_KEY}".')
    lang = nlp.meta["lang"]
    vectors = find_vectors(vectors, lang)
    choices = PresetOptions(
        preset,
        lang=lang,
        vectors=vectors,
        vectors_mb=vectors_mb,
        steps=steps,
        seed=seed,
        nested=read_options.nested,
    )
    labelled = labelled or output / "labelled"
    if gold:
        gold_docs, dev_docs = read_checked(gold, dev, lang, vectors, read_options)
        docs = add_labelled_text(gold_docs, nlp, [texts], labelled), dev_docs
    elif dev:
        dev_docs = read_gold(dev, nlp, read_options)[0]
        docs = label_alone(nlp, texts, labelled, dev=dev_docs), dev_docs
    else:
        docs = split_off(label_alone(nlp, texts, labelled))
    job = TrainingJob(
        choices.config_for(docs[0]), output, docs=docs, gpu_id=gpu_id, overwrite=overwrite
    )
    job.run()
    print_next_steps(output)
    if not (gold or dev):
        typer.echo(
            "Dev is model-labelled, so the scores and the confidences measure agreement with the "
            "teacher, and not accuracy. Use `evaluate` and `calibrate` on your own annotation."
        )
