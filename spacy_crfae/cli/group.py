"""The `spacy crfae` command group, and the care that every command in it gets."""

import functools
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import typer
from spacy.cli import app as spacy_app
from spacy.util import get_installed_models, get_package_path, is_package

from spacy_crfae.atomic import protect_inputs, refuse_uri
from spacy_crfae.cli.terminal import escaping_control_characters
from spacy_crfae.errors import InputError
from spacy_crfae.libraries import require

app = typer.Typer(help="Prepare data for, train and tune crfae_ner.", no_args_is_help=True)
spacy_app.add_typer(app, name="crfae")

# A command writes to the parameters with these names, and reads its other `Path` parameters.
_OUTPUTS = ("output", "labelled")
# These parameters are inputs too. They are strings, because they may name an installed package.
_SOURCES = (
    "base",
    "compare",
    "encoder",
    "model",
    "models",
    "rival",
    "sources",
    "teacher",
    "vectors",
)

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


def check_paths(arguments: dict[str, Any], fills: Collection[str] = ()) -> None:
    inputs = []
    for name, given in arguments.items():
        for value in given if isinstance(given, list) else [given]:
            if name not in _OUTPUTS and (isinstance(value, Path) or (name in _SOURCES and value)):
                refuse_uri(value)
                inputs += _files_read(value)
    for output in filter(None, map(arguments.get, _OUTPUTS)):
        protect_inputs(output, inputs, is_replaced=False)
        protect_installed(output, remedy="Write it somewhere else.")
    for pattern in fills:
        for entry in arguments["output"].glob(pattern):
            protect_inputs(entry, inputs)


def protect_installed(path: Path, *, remedy: str) -> None:
    """Refuse to write into an installed pipeline, which pip owns and others may be using."""
    for name in get_installed_models():
        if path.resolve().is_relative_to(get_package_path(name).resolve()):
            raise InputError.at(path, None, f"this is part of the installed {name}. {remedy}")


def _files_read(source: Path | str) -> list[Path]:
    if isinstance(source, str) and source.isidentifier() and is_package(source):
        return [Path(source), get_package_path(source)]
    path = Path(source)
    # Either file of a brat pair stands for both.
    is_brat = path.suffix in (".ann", ".txt") and path.with_suffix(".ann").exists()
    return [path.with_suffix(".ann"), path.with_suffix(".txt")] if is_brat else [path]
