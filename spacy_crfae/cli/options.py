"""Arguments that several commands share."""

import math
from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.errors import InputError

TOOLS = "The annotation tool: prodigy, label-studio or doccano."
_INPUT_FORMATS = ("jsonl", "text", "csv", "tsv", "parquet")


def check_input_format(name: str | None, also: tuple[str, ...] = ()) -> None:
    if name not in (None, *(known := (*also, *_INPUT_FORMATS))):
        raise InputError(f"--input-format must be one of {', '.join(known)}.")


def _positive(number: float | None) -> float | None:
    if number is not None and not 0 < number < math.inf:
        raise typer.BadParameter("It must be above 0.")
    return number


Model = Annotated[str, typer.Argument(metavar="MODEL", help="A pipeline's folder or package.")]
Data = Annotated[Path, typer.Argument(metavar="DATA", help="An annotation file or folder.")]
Component = Annotated[
    str | None, typer.Option(help="The component's name, if the pipeline has several of ours.")
]
OutputFolder = Annotated[
    Path, typer.Option("--output", "-o", help="The folder to leave model-best in.")
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace an earlier model in the output folder.")
]
Dev = Annotated[
    Path | None,
    typer.Option(help="Annotation for choosing the checkpoint. Split off if left out."),
]
Annotates = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[FILE=]LABELS",
        help="The labels that the data, or one file of it, marks wherever they occur. Repeatable.",
    ),
]
Hide = Annotated[
    list[str] | None,
    typer.Option(metavar="LABELS", help="The pipeline's labels to hide. By default, all of them."),
]
Redaction = Annotated[
    bool,
    typer.Option(
        "--redaction",
        help="Give the recall of `redact` too, as is done for any pipeline with a guarantee.",
    ),
]
Labelled = Annotated[
    Path | None,
    typer.Option(help="Where to keep a teacher's labels. By default, OUTPUT/labelled."),
]
Steps = Annotated[
    int | None, typer.Option(min=1, help="Training steps. Fitted to the corpus if left out.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The random seed of training.")]
GpuId = Annotated[int, typer.Option("--gpu-id", "-g", help="A GPU's number, or -1 for the CPU.")]
Code = Annotated[
    Path | None, typer.Option("--code", "-c", help="A Python file of registered functions.")
]
Vectors = Annotated[
    str | None,
    typer.Option(
        metavar="SOURCE",
        help="A spaCy pipeline or a file of word vectors, or 'none'. By default, those of the "
        "base, or else of the language's largest installed pipeline.",
    ),
]
Base = Annotated[
    str | None,
    typer.Option(
        metavar="MODEL",
        help="A crfae_ner pipeline to start from, or 'none'. By default the language's ready one, "
        "if it is installed and neither --preset nor --vectors is given.",
    ),
]
Preset = Annotated[
    str | None,
    typer.Option(help="By default the base's own architecture or, without a base, crfae."),
]
VectorsMb = Annotated[
    float | None,
    typer.Option(callback=_positive, help="Shrink the word vectors to this many megabytes."),
]
ModelLang = Annotated[
    str | None,
    typer.Option(
        "--lang",
        help="The text's language. It must be the pipeline's, whose tokenizer is used.",
        rich_help_panel="Reading",
    ),
]
InputFormat = Annotated[
    str | None,
    typer.Option(help=f"One of {', '.join(_INPUT_FORMATS)}. By default, each file's suffix."),
]
Workers = Annotated[
    int | None,
    typer.Option(
        "--workers", "-n", min=1, help="Processes. By default one, or with Ray as many as fit."
    ),
]
Ray = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on Ray: 'local', 'auto', or a cluster's HOST:PORT."),
]
