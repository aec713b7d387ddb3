"""The `spacy crfae` command group."""

import functools
from collections.abc import Callable
from typing import Any

import typer
from spacy.cli import app as spacy_app

from spacy_crfae.errors import InputError

app = typer.Typer(help="Prepare data for, train and tune crfae_ner.", no_args_is_help=True)
spacy_app.add_typer(app, name="crfae")


def command(name: str, **settings: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add a subcommand that reports bad input as a message and status 1."""

    def register(function: Callable[..., None]) -> Callable[..., None]:
        return app.command(name, no_args_is_help=True, **settings)(reporting_errors(function))

    return register


def reporting_errors(function: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(function)
    def run(*args: Any, **kwargs: Any) -> None:
        try:
            function(*args, **kwargs)
        except (InputError, OSError) as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(1) from None

    return run
