"""`spacy crfae config`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_crfae.atomic import atomic_output
from spacy_crfae.cli.group import command
from spacy_crfae.cli.options import Steps
from spacy_crfae.cli.read_options import (
    Lang,
    ReadOptions,
    blank_pipeline,
    read_with_progress,
    with_read_options,
)
from spacy_crfae.errors import InputError


@command("config")
@with_read_options
def config(
    preset: Annotated[
        str, typer.Argument(metavar="PRESET", help="Such as crfae, sac, crfae_sac or baseline.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write. Printed if left out.")
    ] = None,
    train: Annotated[
        Path | None, typer.Option(help="A training corpus, to fit the number of steps to.")
    ] = None,
    steps: Steps = None,
    base: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A crfae_ner pipeline to start from.")
    ] = None,
    lang: Lang = "en",
    *,
    read_options: ReadOptions,
) -> None:
    """Write out a preset: a config for `spacy train`."""
    from spacy_crfae.corpus.report import Report, measure
    from spacy_crfae.workflow.bases import find_base
    from spacy_crfae.workflow.presets import preset_text
    from spacy_crfae.workflow.recipe import Recipe, fit_to_corpus

    if steps and not train:
        raise InputError("--steps needs --train. Or pass --training.max_steps to `spacy train`.")
    nlp, base = blank_pipeline(lang), find_base(base, lang, may_default=preset == "accurate")
    whole, notes = Recipe(preset, lang=lang, base=base, nested=read_options.nested).unfitted()
    if base:
        notes.append(f"Training starts from {base}.")
    if read_options.nested:
        notes.append('It learns nested entities, and puts them in the span group "sc".')
    if train:
        size = measure(read_with_progress(train, nlp, read_options, Report()))
        notes.append(fit_to_corpus(whole, size, steps=steps))
    for note in notes:
        typer.echo(note, err=True)
    title = preset_text(preset).partition("\n")[0]
    text = f"{title}\n\n{whole.to_str(interpolate=False)}\n"
    if output is None:
        typer.echo(text, nl=False)
        return
    with atomic_output(output) as draft:
        draft.write_text(text, encoding="utf-8")
    typer.echo(f"Wrote {output}")
