"""`spacy crfae evaluate`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.cli.gold import (
    for_redaction,
    has_guarantee,
    matching,
    read_gold,
    summarise_recall,
    warn_of_other_labels,
    warn_of_training_data,
    without_training_data,
)
from spacy_crfae.cli.group import command
from spacy_crfae.cli.options import Annotates, Code, Data, GpuId, Hide, Model, ModelLang, Redaction
from spacy_crfae.cli.read_options import ReadOptions, with_read_options


@command("evaluate")
@with_read_options
def evaluate(
    model: Model,
    data: Data,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A JSON file for the scores.")
    ] = None,
    annotates: Annotates = None,
    redaction: Redaction = False,
    hide: Hide = None,
    gpu_id: GpuId = -1,
    code: Code = None,
    lang: ModelLang = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Score any pipeline's entities on whole documents, with the data's own tokens."""
    from spacy_crfae.corpus.label_sets import read_annotation
    from spacy_crfae.corpus.readers import make_example
    from spacy_crfae.corpus.report import Report
    from spacy_crfae.evaluation.loading import load_pipeline
    from spacy_crfae.evaluation.scores import score_table, score_tagged, tag_examples, write_scores

    nlp = load_pipeline(model, code=code, gpu_id=gpu_id, lang=lang)
    read_options = matching(nlp, read_options)
    docs, nested = read_gold(data, nlp, read_options, annotates), read_options.nested
    tagged = tag_examples(nlp, [make_example(nlp, doc) for doc in docs])
    scores = score_tagged(tagged, nested=nested)
    typer.echo(score_table(scores))
    warn_of_other_labels(model, nlp, tagged, nested=nested)
    scores["trained_on_share"] = share = warn_of_training_data(
        model, nlp, docs, "these scores are too high, and do not hold for new text"
    )
    if share and (unseen := without_training_data(model, nlp, docs)):
        tagged = tag_examples(nlp, [make_example(nlp, doc) for doc in unseen])
        scores["unseen"] = score_tagged(tagged, nested=nested)
        typer.echo(f"\nScores on the rest:\n{score_table(scores['unseen'])}")
    if redaction or hide or has_guarantee(nlp):
        marked = read_annotation(data, nlp, for_redaction(read_options), Report(), annotates)
        summary = summarise_recall(nlp, list(marked), hide)
        typer.echo(f"\n{summary.table()}")
        scores["redaction"] = summary.to_dict()
    if output:
        write_scores(scores, output)
