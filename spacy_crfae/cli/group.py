"""The `spacy crfae` command group, and the care that every command in it gets."""

import functools
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import typer
from spacy.cli import app as spacy_app

from spacy_crfae.cli.terminal import escaping_control_characters
from spacy_crfae.errors import InputError
from spacy_crfae.libraries import require
from spacy_crfae.protection import check_paths

app = typer.Typer(help="Prepare data for, train and tune crfae_ner.", no_args_is_help=True)
spacy_app.add_typer(app, name="crfae")

Command = Callable[..., None]


def command(
    name: str, *, needs: Collection[str] = (), fills: Collection[str] = (), **settings: Any
) -> Callable[[Command], Command]:
    """Add a subcommand that never writes over its inputs, and that reports errors as messages.

    `needs` names libraries that an install may lack. If the output is a folder, `fills` has
    patterns for those of its entries that the command may replace.
    """

    def register(function: Command) -> Command:
        @functools.wraps(function)
        def run(**arguments: Any) -> None:
            for library in needs:
                require(library, to=f"run `spacy crfae {name}`")
            check_paths(arguments, fills)
            function(**arguments)

        return app.command(name, no_args_is_help=True, **settings)(reporting_errors(run))

    return register


def reporting_errors(function: Command) -> Command:
    """Turn bad input into a message and status 1, and escape control characters in all output."""

    @functools.wraps(function)
    def run(*args: Any, **kwargs: Any) -> None:
        with escaping_control_characters(), _exiting_on_sigterm():
            try:
                function(*args, **kwargs)
            except (InputError, OSError) as error:
                typer.echo(f"Error: {error}", err=True)
                raise typer.Exit(1) from None

    return run


@contextmanager
def _exiting_on_sigterm() -> Iterator[None]:
    """Raise SystemExit on SIGTERM, so that a command keeps its work as it does after Ctrl-C."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():  # no other may set a handler
            earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            stack.callback(signal.signal, signal.SIGTERM, earlier or signal.SIG_DFL)
        yield
