"""`spacy crfae teach`"""

from typing import Annotated

import typer

from spacy_crfae.cli import options
from spacy_crfae.cli.gold import read_gold, split_off
from spacy_crfae.cli.group import command
from spacy_crfae.cli.read_options import ReadOptions, with_read_options
from spacy_crfae.errors import InputError
from spacy_crfae.workflow.output import MODEL, RESULTS, UNFINISHED, check_output


@command("teach", needs=["torch"], fills=[*RESULTS, UNFINISHED])
@with_read_options
def teach(
    model: options.Model,
    data: options.Data,
    annotates: Annotated[
        list[str],
        typer.Option(
            metavar="LABEL",
            help="A label that DATA marks wherever it occurs. Repeat the flag for several.",
        ),
    ],
    output: options.OutputFolder,
    dev: options.Dev = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    gpu_id: options.GpuId = -1,
    overwrite: options.Overwrite = False,
    component: options.Component = None,
    code: options.Code = None,
    lang: options.ModelLang = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Teach a trained pipeline labels from data that marks only those, keeping its others."""
    from spacy_crfae.evaluation.loading import find_component, load_pipeline
    from spacy_crfae.workflow import teaching

    check_output(output, overwrite=overwrite)
    nlp = load_pipeline(model, code=code, gpu_id=gpu_id, lang=lang)
    ner = find_component(nlp, component)
    if ner.nested or read_options.nested:
        raise InputError("`teach` is for flat entities. Use `train --nested --base MODEL`.")
    docs, _ = read_gold(data, nlp, read_options)
    teaching.check_labels(docs, annotates, known=ner.labels)
    splits = (docs, read_gold(dev, nlp, read_options)[0]) if dev else split_off(docs)
    settings = {"output": output, "gpu_id": gpu_id, "overwrite": overwrite}
    teaching.teach(ner, nlp, splits, annotates, seed=seed, steps=steps, **settings)
    typer.echo(f"Load the pipeline with spacy.load({str(output / MODEL)!r}).")
