"""`spacy crfae pretrain`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.cli import options
from spacy_crfae.cli.group import command


@command("pretrain", needs=["torch"])
def pretrain(
    text: Annotated[
        Path, typer.Argument(metavar="TEXT", help="A file or folder of plain text or JSONL.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder of the new base.")],
    lang: Annotated[str, typer.Option(help="spaCy's code for the text's language.")] = "en",
    vectors: options.Vectors = None,
    vectors_mb: options.VectorsMb = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            help="The transformer whose states are reconstructed, or 'none'. By default RoBERTa, "
            "or outside English XLM-RoBERTa."
        ),
    ] = None,
    tagger: Annotated[
        str | None,
        typer.Option(
            help="The pipeline whose parts of speech are reconstructed, or 'none'. By default the "
            "language's small one, if it is installed."
        ),
    ] = None,
    passes: Annotated[int, typer.Option(min=1, help="How often each shard is learnt.")] = 2,
    cache: Annotated[
        Path | None, typer.Option(help="A folder that keeps the states and tags for other runs.")
    ] = None,
    cache_gb: Annotated[float, typer.Option(help="The most gigabytes that it may hold.")] = 5.0,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="A setting of the `deep` preset to change."
        ),
    ] = None,
    seed: options.Seed = 0,
    gpu_id: options.GpuId = -1,
    overwrite: options.Overwrite = False,
    encoding: Annotated[str, typer.Option(help="The text's encoding.")] = "utf-8",
) -> None:
    """Build a base for `train --base` from raw text alone. A stopped run resumes."""
    keywords = {name: value for name, value in locals().items() if name != "settings"}
    from spacy_crfae.cli.overrides import parse_overrides
    from spacy_crfae.workflow.pretraining.pretrain import pretrain as build_base

    build_base(**keywords, overrides=parse_overrides(settings or []))
    typer.echo(f"Train from it with `spacy crfae train DATA --base {output} --output MODEL`.")
