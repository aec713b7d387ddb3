"""`spacy crfae benchmark`"""

from pathlib import Path
from typing import Annotated

import srsly
import typer
from spacy.util import is_package
from wasabi import table

from spacy_crfae.atomic import atomic_output
from spacy_crfae.cli.gold import read_gold
from spacy_crfae.cli.group import command
from spacy_crfae.cli.options import Code, Data
from spacy_crfae.cli.read_options import Lang, ReadOptions, blank_pipeline, with_read_options
from spacy_crfae.errors import InputError

_ENGLISH_RIVAL = "en_core_web_sm"


@command("benchmark")
@with_read_options
def benchmark(
    models: Annotated[
        list[str], typer.Argument(metavar="MODEL...", help="Pipelines, by folder or package.")
    ],
    data: Data,
    rival: Annotated[
        list[str] | None,
        typer.Option(
            help="A pipeline to run with only its entity recogniser, or 'none'. Can be repeated. "
            f"In English the default is {_ENGLISH_RIVAL}, if it is installed."
        ),
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, help="How often to time each pipeline.")] = 3,
    lang: Lang = "en",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A JSON file for the figures.")
    ] = None,
    code: Code = None,
    *,
    read_options: ReadOptions,
) -> None:
    """Time pipelines in turn on the same documents, on one CPU thread."""
    from spacy_crfae.corpus.readers import make_example
    from spacy_crfae.evaluation import speed

    has_default = lang == "en" and is_package(_ENGLISH_RIVAL)
    rivals = [name for name in rival or [_ENGLISH_RIVAL] * has_default if name != "none"]
    for name in [*rivals, *models]:
        if not (Path(name).is_dir() or (name.isidentifier() and is_package(name))):
            raise InputError(f"'{name}' is neither a pipeline's folder nor an installed package.")
    nlp = blank_pipeline(lang)
    examples = [make_example(nlp, doc) for doc in read_gold(data, nlp, read_options)]
    result = speed.benchmark(examples, models, rivals, rounds=rounds, code=code)
    heading, *rows = speed.speed_cells(result["pipelines"])
    aligns = ["l", *"r" * (len(heading) - 1)]
    typer.echo(table(rows, header=heading, aligns=aligns, spacing=2, max_col=200))  # type: ignore[arg-type]
    if output:
        with atomic_output(output) as draft:
            srsly.write_json(draft, result)
