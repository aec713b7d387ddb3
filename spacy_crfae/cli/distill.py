"""`spacy crfae distill`"""

from pathlib import Path
from typing import Annotated

import typer
from spacy.cli._util import import_code, setup_gpu
from spacy.tokens import Doc

from spacy_crfae.cli import options
from spacy_crfae.cli.group import command
from spacy_crfae.cli.read_options import ReadOptions, with_read_options


@command("distill")
@with_read_options
def distill(
    teacher: Annotated[
        str, typer.Argument(metavar="TEACHER", help="Any spaCy pipeline that finds your labels.")
    ],
    text: Annotated[
        Path, typer.Argument(metavar="TEXT", help="Plain text or JSONL, in a file or a folder.")
    ],
    gold: Annotated[Path, typer.Option(help="The annotated training file or folder.")],
    output: options.OutputFolder,
    dev: options.Dev = None,
    labelled: Annotated[
        Path | None,
        typer.Option(help="Where to keep the teacher's labels. By default, OUTPUT/labelled."),
    ] = None,
    preset: options.Preset = "accurate",
    vectors: options.Vectors = None,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    gpu_id: options.GpuId = -1,
    overwrite: options.Overwrite = False,
    code: options.Code = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Train a small model on gold data, and on raw text that a larger one labels."""
    from spacy_crfae.cli.job import TrainingJob
    from spacy_crfae.evaluation.loading import load_pipeline
    from spacy_crfae.workflow.distilling import check_teacher, label_texts, mix
    from spacy_crfae.workflow.presets import measure
    from spacy_crfae.workflow.raw_text import read_texts

    texts = read_texts(text, read_options.encoding)
    import_code(code)
    setup_gpu(gpu_id, silent=True)
    nlp = load_pipeline(teacher)

    def add_labelled_text(docs: list[Doc]) -> list[Doc]:
        check_teacher(nlp, docs)
        extra = label_texts(nlp, texts, labelled or output / "labelled", docs[0].vocab)
        mixed = mix(docs, extra)
        typer.echo(f"The teacher labelled {measure(extra)}")
        return mixed

    TrainingJob(
        data=gold,
        dev=dev,
        read_options=read_options,
        lang=nlp.meta["lang"],
        preset=preset,
        vectors=vectors,
        steps=steps,
        seed=seed,
        gpu_id=gpu_id,
        output=output,
        overwrite=overwrite,
    ).run(add_labelled_text)
