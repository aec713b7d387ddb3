"""`spacy crfae evaluate`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.cli.gold import matching, read_gold, warn_of_other_labels
from spacy_crfae.cli.group import command
from spacy_crfae.cli.options import Code, Data, GpuId, Model, ModelLang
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
    lang: ModelLang = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Score any pipeline's entities on whole documents, with the data's own tokens."""
    from spacy_crfae.corpus.readers import make_example
    from spacy_crfae.evaluation.loading import load_pipeline
    from spacy_crfae.evaluation.scores import score_table, score_tagged, tag_examples, write_scores

    nlp = load_pipeline(model, code=code, gpu_id=gpu_id, lang=lang)
    read_options = matching(nlp, read_options)
    docs, _ = read_gold(data, nlp, read_options)
    tagged = tag_examples(nlp, [make_example(nlp, doc) for doc in docs])
    scores = score_tagged(tagged, nested=read_options.nested)
    typer.echo(score_table(scores))
    warn_of_other_labels(model, nlp, tagged, nested=read_options.nested)
    if output:
        write_scores(scores, output)
