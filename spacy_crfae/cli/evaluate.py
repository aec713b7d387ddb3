"""`spacy crfae evaluate`"""

from pathlib import Path
from typing import Annotated

import typer
from spacy.cli._util import import_code, setup_gpu

from spacy_crfae.cli.gold import read_gold
from spacy_crfae.cli.group import command
from spacy_crfae.cli.options import Code, Data, GpuId, Model
from spacy_crfae.cli.read_options import ReadOptions, with_read_options


@command("evaluate")
@with_read_options
def evaluate(
    model: Model,
    data: Data,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A JSON file for the scores.")
    ] = None,
    gpu_id: GpuId = -1,
    code: Code = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Score any pipeline's entities on whole documents, with the data's own tokens."""
    from spacy_crfae.corpus.readers import make_example
    from spacy_crfae.evaluation.loading import load_pipeline
    from spacy_crfae.evaluation.scores import score_pipeline, score_table, write_scores

    import_code(code)
    setup_gpu(gpu_id, silent=True)
    nlp = load_pipeline(model)
    docs, _ = read_gold(data, nlp, read_options)
    scores = score_pipeline(nlp, [make_example(nlp, doc) for doc in docs])
    typer.echo(score_table(scores))
    if output:
        write_scores(scores, output)
