"""The tables in the docs that are drawn from the records."""

import re
from pathlib import Path

from spacy_crfae.atomic import atomic_output
from spacy_crfae.errors import InputError

ROOT = Path(__file__).parents[1]
BENCHMARKS_PAGE = ROOT / "docs" / "benchmarks.md"


def redrawn(page: Path, *tables: list[list[str]], text_columns: int = 1) -> str:
    """Return the page with these tables in place of those that have the same first heading."""
    text = page.read_text(encoding="utf-8")
    for heading, *rows in tables:
        rule = ["---"] * text_columns + ["--:"] * (len(heading) - text_columns)
        table = "".join(f"| {' | '.join(cells)} |\n" for cells in [heading, rule, *rows])
        old = re.findall(rf"^\| {re.escape(heading[0])} \|.*\n(?:\|.*\n)*", text, re.MULTILINE)
        if len(old) != 1:
            raise InputError.at(page, None, f"exactly one table must begin with '{heading[0]}'.")
        text = text.replace(old[0], table)
    return text


def write_pages(contents: dict[Path, str]) -> None:
    for path, content in contents.items():
        with atomic_output(path) as draft:
            draft.write_text(content, encoding="utf-8")
