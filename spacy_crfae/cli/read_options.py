"""The flags of every command that reads annotation files."""

import functools
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from spacy.language import Language
from spacy.tokens import Doc

from spacy_crfae.corpus.options import FORMATS, ReadOptions
from spacy_crfae.errors import InputError

if TYPE_CHECKING:
    from spacy_crfae.corpus.report import Report

__all__ = ["Lang", "ReadOptions", "blank_pipeline", "read_with_progress", "with_read_options"]


def _flag(name: str, description: str, **settings: Any) -> Any:
    return typer.Option(name, help=description, rich_help_panel="Reading", **settings)


Lang = Annotated[str, _flag("--lang", "spaCy's code for the text's language; xx suits any.")]
_COLUMN = "a number from 1, a name in the header, or a JSON key."


def _options_from_flags(
    format: Annotated[
        str | None, _flag("--format", f"One of {', '.join(FORMATS)}. Detected if left out.")
    ] = None,
    word_column: Annotated[
        str | None, _flag("--word-column", f"Where the words or the text are: {_COLUMN}")
    ] = None,
    tag_column: Annotated[
        str | None, _flag("--tag-column", f"Where the tags or the spans are: {_COLUMN}")
    ] = None,
    labels: Annotated[
        str | None, _flag("--labels", "What integer tags stand for, from 0: O,B-PER,I-PER.")
    ] = None,
    map_labels: Annotated[
        list[str] | None,
        _flag("--map-labels", "Rename the data's labels; O drops one.", metavar="A=B,C=O"),
    ] = None,
    encoding: Annotated[str, _flag("--encoding", "The text encoding of the files.")] = "utf-8",
    strict: Annotated[bool, _flag("--strict", "Refuse annotation that needs a repair.")] = False,
    nested: Annotated[bool, _flag("--nested", "Keep entities that lie inside others.")] = False,
    reviewed: Annotated[
        bool, _flag("--reviewed", "Take suggestions that came back unchanged as approved.")
    ] = False,
    keep_no_mask: Annotated[
        bool, _flag("--keep-no-mask", "Keep spans whose identifier_type is NO_MASK.")
    ] = False,
) -> ReadOptions:
    # The list is often pasted from Python or JSON.
    names = [name.strip(" []'\"") for name in labels.split(",")] if labels else None
    renamed = _parse_label_map(",".join(map_labels or ()))
    return ReadOptions(
        format,
        word_column,
        tag_column,
        names,
        encoding,
        strict,
        map_labels=renamed,
        nested=nested,
        reviewed=reviewed,
        keep_no_mask=keep_no_mask,
    )


def _parse_label_map(text: str) -> dict[str, str]:
    new_names: dict[str, str] = {}
    for pair in filter(str.strip, text.split(",")):
        names = [name.strip() for name in pair.split("=")]
        if len(names) != 2 or names[0] in ("", "O"):
            raise InputError(
                f"--map-labels cannot use '{pair}'. Write a label of the data, = and its new name, "
                "as in PERSON=PER,GPE=LOC. MISC=O drops a label."
            )
        old, new = names[0], names[1] or "O"
        if new_names.setdefault(old, new) != new:
            raise InputError(f"--map-labels gives {old} two names. Keep one of them.")
    return new_names


def with_read_options(function: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's keyword-only `read_options` parameter with a flag for each option."""
    flags = inspect.signature(_options_from_flags).parameters
    own = inspect.signature(function).parameters
    parameters = [parameter for name, parameter in own.items() if name != "read_options"]
    parameters += [flag.replace(kind=flag.KEYWORD_ONLY) for flag in flags.values()]

    @functools.wraps(function)
    def run(*args: Any, **kwargs: Any) -> None:
        given = {name: kwargs.pop(name) for name in flags if name in kwargs}
        function(*args, read_options=_options_from_flags(**given), **kwargs)

    # Typer builds the command line from these two.
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def blank_pipeline(lang: str) -> Language:
    from spacy_crfae.evaluation import loading

    return loading.blank_pipeline(lang)


def read_with_progress(
    path: Path, nlp: Language, options: ReadOptions, report: "Report"
) -> Iterator[Doc]:
    """Read Docs, counting them on the terminal if there is one."""
    from tqdm import tqdm

    from spacy_crfae.corpus.reading import read_docs

    docs = read_docs(path, nlp, options, report)
    yield from tqdm(docs, desc=f"Reading {path.name}", unit=" docs", disable=None, leave=False)
