"""`spacy crfae report`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spacy_crfae.atomic import atomic_output
from spacy_crfae.cli.gold import (
    for_redaction,
    has_guarantee,
    matching,
    read_gold,
    summarise_recall,
    warn_of_other_labels,
    warn_of_training_data,
)
from spacy_crfae.cli.group import command
from spacy_crfae.cli.options import Code, Data, GpuId, Hide, Model, ModelLang, Redaction
from spacy_crfae.cli.read_options import ReadOptions, with_read_options
from spacy_crfae.errors import InputError

if TYPE_CHECKING:
    from spacy_crfae.corpus.records import SourcedDoc


@command("report", needs=["matplotlib"])
@with_read_options
def report(
    model: Model,
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write.")] = Path(
        "report.html"
    ),
    train: Annotated[
        Path | None, typer.Option(help="The training data, to tell seen from unseen entities.")
    ] = None,
    compare: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A second pipeline to compare with.")
    ] = None,
    redaction: Redaction = False,
    hide: Hide = None,
    annotates: Annotated[
        list[str] | None, typer.Option(metavar="LABELS", help="Those that count when redacting.")
    ] = None,
    gpu_id: GpuId = -1,
    code: Code = None,
    lang: ModelLang = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Write one HTML page of any pipeline's scores and errors."""
    from spacy_crfae.corpus.label_sets import read_sourced_annotation
    from spacy_crfae.corpus.readers import make_example
    from spacy_crfae.corpus.reading import Report, read_sourced_docs
    from spacy_crfae.evaluation.loading import load_pipeline
    from spacy_crfae.report.page import System, render
    from spacy_crfae.report.redaction import RedactionSection

    if output.is_dir() or output.suffix.lower() not in (".html", ".htm"):
        raise InputError.at(output, None, "--output must name a file that ends in .html.")
    nlp, reading = load_pipeline(model, code=code, gpu_id=gpu_id, lang=lang), Report()
    pipelines = [(model, nlp), *([(compare, load_pipeline(compare))] if compare else [])]
    read_options = matching(nlp, read_options)
    nested = read_options.nested
    gold = list(read_sourced_docs(data, nlp, read_options, reading))
    typer.echo("\n".join(reading.lines()))
    train_docs = read_gold(train, nlp, read_options) if train else None
    inputs = [[make_example(nlp, sourced.doc) for sourced in gold] for _, nlp in pipelines]
    systems = [
        System.run(*named, given, nested=nested)
        for named, given in zip(pipelines, inputs, strict=True)
    ]
    data_name = str(data)
    for system in systems:
        warn_of_other_labels(system.name, system.nlp, system.tagged, nested=nested)
        docs, effect = [sourced.doc for sourced in gold], "its scores are too high"
        if share := warn_of_training_data(system.name, system.nlp, docs, effect):
            data_name += f" ({system.name} was trained on {share:.0%} of it, so {effect})"
    section = None
    if redaction or hide or annotates or has_guarantee(nlp):
        options = for_redaction(read_options)
        marked = list(read_sourced_annotation(data, nlp, options, Report(), annotates))
        section = RedactionSection(
            summarise_recall(nlp, [sourced.doc for sourced in marked], hide),
            [_places(number, sourced) for number, sourced in enumerate(marked, 1)],
        )
    page = render(
        systems,
        inputs[0],
        data_name=data_name,
        places=[_places(number, sourced) for number, sourced in enumerate(gold, 1)],
        train=train_docs,
        redaction=section,
    )
    with atomic_output(output) as draft:
        draft.write_text(page, encoding="utf-8")
    typer.echo(f"Wrote {output}")


def _places(number: int, sourced: "SourcedDoc") -> list[str] | str:
    place = sourced.place._replace(path=Path(sourced.place.path.name))
    if sourced.token_lines:
        return [str(place._replace(line=line)) for line in sourced.token_lines]
    return str(place) if place.position else f"{place}, document {number}"
