import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest

from .pages import PAGES, ROOT, name, tokens

SOURCE_FOLDERS = ("benchmarks", "configs", "examples", "pipelines/recipe", "scripts", "spacy_crfae")


def anchors(page):
    """Return the headings' ids, as GitHub makes them."""
    titles = [text for start, text in pairwise(tokens(page)) if start.type == "heading_open"]
    plain = ("".join(part.content for part in title.children) for title in titles)
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in plain}


def broken_links(page):
    parts = (part for token in tokens(page) for part in token.children or ())
    for link in filter(None, (part.attrGet("href") or part.attrGet("src") for part in parts)):
        url = urlsplit(link)
        target = page.parent / unquote(url.path) if url.path else page
        if url.scheme:
            continue
        if not target.exists() or (url.fragment and url.fragment not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_every_relative_link_and_anchor_resolves(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_image_or_anchor_is_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "## The `A.v1` part\n[a](#the-av1-part) [b](https://example.com/b) [c](a.md#c)\n\n"
        "| [d](d.md) |\n|---|\n| ![e](e.png) |\n"
    )
    assert list(broken_links(page)) == ["a.md#c", "d.md", "e.png"]


def test_every_page_that_the_source_names_exists():
    files = [path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*")]
    files = [path for path in files if path.suffix in (".py", ".cfg", ".h", ".pyx", ".pxi")]
    mentions = {
        (name(path), page)
        for path in [*files, ROOT / "project.yml"]
        for page in re.findall(r"\bdocs/[\w-]+\.md", path.read_text(encoding="utf-8"))
    }
    assert mentions
    assert [mention for mention in mentions if not (ROOT / mention[1]).exists()] == []
