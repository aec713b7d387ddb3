"""The commands and configs in the docs are parsed, but not run."""

import inspect
import re
import shlex

import pytest
import spacy
import typer
from thinc.api import Config

from spacy_crfae.cli import app

from .pages import PAGES, blocks, name

COMMANDS = typer.main.get_command(app).commands
_COMMAND = re.compile(r"^(?:\$ )?(?:python -m )?spacy crfae (.+)", re.MULTILINE)
LINES = [
    pytest.param(line, id=f"{name(page)}: {line.split()[0]}")
    for page in PAGES
    for _, block in blocks(page, "sh", "bash", "console")
    for line in _COMMAND.findall(block.replace("\\\n", ""))
]
CONFIGS = [
    pytest.param(block, id=f"{name(page)}:{line}")
    for page in PAGES
    for line, block in blocks(page, "ini")
]


def parse(line):
    command, *arguments = shlex.split(line, comments=True)
    COMMANDS[command].make_context(command, arguments)


@pytest.mark.parametrize("line", LINES)
def test_every_command_parses(line):
    parse(line)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train a.jsonl --output b --epochs 3", "No such option"),
        ("train a.jsonl --output b --steps many", "valid integer"),
        ("evaluate my_model", "Missing"),
    ],
)
def test_a_wrong_command_does_not_parse(line, cause):
    with pytest.raises(Exception, match=cause):
        parse(line)


def test_every_command_has_an_example():
    assert {line.values[0].split()[0] for line in LINES} == set(COMMANDS)


def registered_functions(section):
    """Yield each registered function that a config names, with the arguments that it gives."""
    for key, value in section.items():
        if key.startswith("@"):
            yield spacy.registry.get(key[1:], value), section.keys() - {key}
        elif isinstance(value, dict) and key != "function":  # which is the user's own
            yield from registered_functions(value)


@pytest.mark.parametrize("block", CONFIGS)
def test_every_config_parses_and_gives_only_real_arguments(block):
    sections = re.findall(r"^\[(.+)\]$", block, re.MULTILINE)
    # An excerpt leaves out the sections around it, which the parser needs.
    around = {one[: dot.start()] for one in sections for dot in re.finditer(r"\.", one)}
    text = "".join(f"[{one}]\n" for one in sorted(around - set(sections))) + block
    config = Config().from_str(text, interpolate=False)
    for function, arguments in registered_functions(config):
        inspect.signature(function).bind_partial(**dict.fromkeys(arguments))
